// Templates build DOM nodes and never parse data as HTML, so crawled text can only be text.
import { h } from "preact";
import htm from "../../vendor/htm/htm.mjs";

export const html = htm.bind(h);
export { render } from "preact";
export {
  useEffect,
  useErrorBoundary,
  useId,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "../../vendor/preact/hooks.mjs";
