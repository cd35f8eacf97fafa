// Runs before a page's own scripts. It tells when the page has settled, notes what the page
// listens to, and takes away the ways to the network that requests do not pass through.
(() => {
  const SHORT_TIMER_MS = 3000;
  const {setTimeout: set, clearTimeout: clear} = window;

  // A timer belongs to the step that began its chain, so that a clock which has ticked since the
  // page opened does not hold up every later step.
  const timers = new Map();
  let step = 0, firingFor = null, changes = 0;
  window.setTimeout = (action, delay, ...rest) => {
    const cause = firingFor ?? step;
    const fire = (...values) => {
      firingFor = cause;
      try { action.apply(window, values); } finally { firingFor = null; }
    };
    const id = set(typeof action == "function" ? fire : action, delay, ...rest);
    if (!(delay > SHORT_TIMER_MS)) {
      timers.set(id, cause);
      set(() => timers.delete(id), delay);
    }
    return id;
  };
  window.clearTimeout = id => { timers.delete(id); clear(id); };
  new MutationObserver(() => changes++)
    .observe(document, {subtree: true, childList: true, characterData: true});
  // A request counts as a change at once, since the crawler hears of it only a moment later.
  for (const [owner, name] of [[window, "fetch"], [XMLHttpRequest.prototype, "send"]]) {
    const ask = owner[name];
    owner[name] = function (...values) { changes++; return ask.apply(this, values); };
  }

  const clicked = new WeakSet(), scrolled = new Set(), observed = new Set();
  const {addEventListener: listen} = EventTarget.prototype;
  EventTarget.prototype.addEventListener = function (type, ...rest) {
    const target = this ?? window;
    if (/^(click|(mouse|pointer)(down|up))$/.test(type)) clicked.add(target);
    if (/^(scroll|scrollend|wheel)$/.test(type)) scrolled.add(target);
    return listen.call(target, type, ...rest);
  };
  const {observe} = IntersectionObserver.prototype;
  IntersectionObserver.prototype.observe = function (target) {
    observe.call(this, target);
    // Links and pictures are watched only to fetch them early or late.
    if (!target.matches("a, img, picture, video, iframe")) observed.add(target);
  };

  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"])
    delete window[name];

  const shadowRoots = root => [...root.querySelectorAll("*")]
    .flatMap(node => node.shadowRoot ? [node.shadowRoot, ...shadowRoots(node.shadowRoot)] : []);

  window.__lagotto = {
    clicked, scrolled, observed, shadowRoots,
    pause: ms => new Promise(done => set(done, ms)),
    beginStep() { step++; },
    activity: () =>
      [document.readyState != "complete" || [...timers.values()].includes(step), changes],
    // What <noscript> holds is not shown once scripts run, and serialising leaves out shadow trees.
    snapshot() {
      document.querySelectorAll("noscript").forEach(node => node.remove());
      const shadows = shadowRoots(document).map(root => `<div>${root.innerHTML}</div>`);
      return "<!doctype html>" + document.documentElement.outerHTML + shadows.join("");
    },
  };
})();
