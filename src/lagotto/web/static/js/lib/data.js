import { toast } from "../parts/toasts.js";
import { queryOf, request } from "./api.js";
import { useEffect, useRef, useState } from "./view.js";

/**
 * Reads `path`, again every `every` seconds, and again when `version` changes.
 * What was read stays on show while the same path is read again. A null path reads nothing.
 */
export function useData(path, params, { every, version } = {}) {
  const url = path && path + queryOf(params);
  const [state, setState] = useState({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    if (!url) return;
    const control = new AbortController();
    let timer;
    async function read(first) {
      if (first || !document.hidden) {
        const outcome = await request("GET", url, undefined, control.signal).then(
          (data) => ({ data, error: null }),
          (error) => ({ error }),
        );
        if (control.signal.aborted) return;
        setState((old) => ({ data: old.path === path ? old.data : undefined, path, url, ...outcome }));
      }
      if (every) timer = setTimeout(read, every * 1000);
    }
    read(true);
    return () => {
      control.abort();
      clearTimeout(timer);
    };
  }, [url, every, version, round]);
  const loading = Boolean(url) && state.url !== url;
  return {
    data: state.path === path ? state.data : undefined,
    error: loading ? null : state.error,
    loading,
    reload: () => setRound((number) => number + 1),
  };
}

/** Returns `[act, busy]`. `act(work)` runs one piece of work at a time, and reports its failure. */
export function useAction(onError = (error) => toast(error.message, "bad")) {
  const [busy, setBusy] = useState(false);
  const working = useRef(false);
  async function act(work) {
    if (working.current) return;
    setBusy((working.current = true));
    try {
      await work();
    } catch (error) {
      onError(error);
    } finally {
      setBusy((working.current = false));
    }
  }
  return [act, busy];
}

/** State that outlasts a visit to another view, for a form that is half filled in. */
export function useDraft(key, empty) {
  const [draft, setDraft] = useState(() => JSON.parse(sessionStorage.getItem(key)) ?? empty);
  function keep(value) {
    sessionStorage.setItem(key, JSON.stringify(value));
    setDraft(value);
  }
  return [draft, keep];
}
