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

/**
 * Runs `fill()` once for each `source` that is not empty, and says whether it is still to end.
 * A form is not shown until then, since the answer would replace what had been typed.
 */
export function useFilling(source, fill, onError) {
  const [filled, setFilled] = useState(null);
  useEffect(() => {
    if (source) fill().catch(onError).finally(() => setFilled(source));
    else setFilled(null);
  }, [source]);
  return Boolean(source) && filled !== source;
}

/** State that outlasts a visit to another view, for a form that is half filled in: `[draft, amend, replace]`. */
export function useDraft(key, empty) {
  const [draft, setDraft] = useState(() => JSON.parse(sessionStorage.getItem(key)) ?? empty);
  const latest = useRef(draft);
  function keep(value) {
    sessionStorage.setItem(key, JSON.stringify(value));
    setDraft((latest.current = value));
  }
  // By the time that a request is answered, more may have been typed than its `draft` holds.
  const amend = (changes) => keep({ ...latest.current, ...changes });
  return [draft, amend, keep];
}
