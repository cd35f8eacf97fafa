import { useEffect, useRef } from "./view.js";

/** The key of a shortcut, or null if the press was typing or belongs to the browser. */
export function shortcutOf(event) {
  const typing = event.target.closest?.("input, textarea, select, dialog");
  return typing || event.ctrlKey || event.metaKey || event.altKey ? null : event.key.toLowerCase();
}

export function useKeys(handlers) {
  const latest = useRef();
  latest.current = handlers;
  useEffect(() => {
    function press(event) {
      const handler = latest.current[shortcutOf(event)];
      if (!handler || event.repeat || event.defaultPrevented) return;
      event.preventDefault();
      handler();
    }
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
}
