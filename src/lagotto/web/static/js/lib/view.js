// Templates build DOM nodes and never parse data as HTML, so crawled text can only be text.
import { h } from "preact";
import htm from "../../vendor/htm/htm.mjs";

export const html = htm.bind(h);
export { render } from "preact";
// Preact's own useEffect runs up to a frame after the page has changed. A key pressed in that time
// would find no listener, and a late move of the focus would send typing to the wrong field.
export {
  useLayoutEffect as useEffect,
  useErrorBoundary,
  useId,
  useMemo,
  useRef,
  useState,
} from "../../vendor/preact/hooks.mjs";
