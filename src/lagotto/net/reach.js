// The steps that reach.py takes on a page: scroll, press, open a route, try a control, collect.
(() => {
  const page = __lagotto;
  const MOST_SENTINELS = 10;
  const STATUS = /^(?:loading|showing|no more)\b|^\W*\d+ ?(?:of|\/) ?\d+\b|\d:\d\d:\d\d/i;
  const UNREAD = "script, style, noscript, button";

  let controls = new Map(), mayClick = false;
  let seen = new Set(), shown = new Set();
  let found = [], label = "", doing = "", leftPage = false;

  function note(address, anchor) {
    let url;
    try { url = new URL(address, document.baseURI); } catch { return; }
    if (page.addressActs(url)) return;
    if (page.isRoute(url)) found.push(["route", url.hash, ""]);
    else if (url.href.split("#")[0] != location.href.split("#")[0] && /^(http|ftp)/.test(url.href))
      found.push(["link", url.href, anchor]);
  }

  // Where the page wants to go is noted, and the page stays.
  function holdInPlace() {
    window.open = address => { if (address) note(address, label); return null; };
    history.back = history.forward = history.go = () => {};
    navigation.addEventListener("navigate", event => {
      const {url, sameDocument} = event.destination;
      const samePath = new URL(url).pathname == location.pathname;
      // A list that grows often writes its position into the address.
      if (sameDocument && doing != "trying" && (samePath || doing != "pressing")) return;
      event.preventDefault();
      leftPage ||= sameDocument;
      const isForm = event.formData || event.sourceElement?.closest("form");
      const isBookmark = sameDocument && samePath && event.navigationType == "replace";
      if (!isForm && (!isBookmark || page.isRoute(new URL(url)))) note(url, label);
    });
    // A link that opens a new window raises no `navigate` event in this one.
    const {click} = HTMLElement.prototype;
    HTMLAnchorElement.prototype.click = function () {
      if (this.target == "_blank") note(this.href, label); else click.call(this);
    };
  }

  function begin(action, node) {
    page.beginStep();
    doing = action;
    label = node ? page.labelOf(node) : "";
    leftPage = false;
  }

  function click(node) {
    const how = {bubbles: true, cancelable: true, composed: true, view: window};
    for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
      node.dispatchEvent(new PointerEvent(type, how));
  }

  // A router draws its new view even though the address did not change. This has it draw the old.
  function comeBack() {
    dispatchEvent(new PopStateEvent("popstate", {state: history.state}));
    dispatchEvent(new HashChangeEvent("hashchange", {newURL: location.href}));
    leftPage = false;
  }

  const routeLinks = () => page.elements("a[href*='#'], area[href*='#']")
    .filter(link => link.hash && page.isRoute(link) && page.isHarmless(link));
  const sentinels = () => [...page.observed].filter(node => node.isConnected);
  const panes = () => [...new Set([...page.scrolled, ...page.elements("[onscroll]")])]
    .filter(node => node instanceof Element && node.isConnected);
  const watchesScrolling = () => Boolean(window.onscroll || document.onscroll ||
    page.scrolled.size || sentinels().length || panes().length);
  const frame = () => Promise.race([
    new Promise(done => requestAnimationFrame(() => page.pause(0).then(done))), page.pause(500)]);

  // The texts and links under a root, each with what tells it from the others.
  function leavesOf(root) {
    const leaves = [];
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT,
      node => node.matches?.(UNREAD) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_ACCEPT);
    for (let node; (node = walker.nextNode());) {
      const value = node.data?.trim() ?? (node.localName == "a" && node.getAttribute("href"));
      // A title in a list and the same title as a heading are two leaves.
      if (value && !(value.length < 40 && STATUS.test(value)))
        leaves.push({node, value: `${node.parentNode.nodeName} ${value}`});
    }
    return leaves;
  }

  // The markup from the first new leaf to the last, without menus that were there before.
  function excerpt(fresh) {
    const blockOf = ({node}) => {
      const element = node.data ? node.parentElement : node;
      return element?.closest("tr, pre") ?? element?.closest("li, p, h1, h2, h3, h4, h5, h6") ??
        element?.closest("a") ?? node;
    };
    const range = new Range();
    range.setStartBefore(blockOf(fresh[0]));
    range.setEndAfter(blockOf(fresh.at(-1)));
    // Nothing loads or runs in a template's document.
    const inert = document.createElement("template").content.ownerDocument;
    let content = inert.adoptNode(range.cloneContents());
    let around = range.commonAncestorContainer;
    for (; around.matches?.("ul, ol, dl, table, tbody, thead"); around = around.parentNode) {
      const wrapper = inert.createElement(around.localName);
      wrapper.append(content);
      content = wrapper;
    }
    const holder = inert.createElement("div");
    holder.append(content);
    for (const node of holder.querySelectorAll("nav, aside, footer, script, noscript"))
      if (node.matches(UNREAD) || leavesOf(node).every(leaf => seen.has(leaf.value))) node.remove();
    for (const node of holder.querySelectorAll("main")) node.replaceWith(...node.childNodes);
    return holder.innerHTML;
  }

  Object.assign(page, {
    // Returns the route that is open, or null if the page offers nothing to do.
    start(clicks) {
      mayClick = clicks;
      const offers = routeLinks().length || watchesScrolling() || (clicks && page.controls().size);
      if (!offers || !document.body) return null;
      holdInPlace();
      page.collect();
      return location.hash;
    },
    memory: () => [...seen],
    remember(values) { seen = new Set(values); },
    takeFound: () => found.splice(0),

    // Returns the markup that is new, and whether all that was shown before is still there.
    collect() {
      const roots = [document.body, ...page.shadowRoots(document)].map(leavesOf);
      const now = new Set(roots.flat().map(leaf => leaf.value));
      const whole = [...shown].every(value => now.has(value));
      // The control led to a page with an address of its own, which the crawl will fetch.
      if (leftPage && !whole) { comeBack(); return ["", false]; }
      const fresh = roots.map(leaves => leaves.filter(leaf => !seen.has(leaf.value)));
      // A ticker swaps a line or two whether or not the page is scrolled.
      const ticked = doing == "scrolling" && now.size <= shown.size && fresh.flat().length < 3;
      const isWanted = doing && !ticked;
      const html = isWanted ? fresh.filter(leaves => leaves.length).map(excerpt).join("") : "";
      now.forEach(value => seen.add(value));
      shown = now;
      routeLinks().forEach(link => note(link.href, ""));
      return [html, whole];
    },

    openRoute(hash) {
      begin("routing");
      const link = mayClick && routeLinks().find(link => link.hash == hash && !link.target);
      if (link) click(link);
      if (location.hash != hash) location.hash = hash;
    },

    // Returns false if nothing on the page would notice.
    async scroll() {
      if (!watchesScrolling()) return false;
      begin("scrolling");
      const stops = sentinels().slice(-MOST_SENTINELS);
      // An observer fires only when its target comes into view, so it must first be out of it.
      const boxes = new Set([document.scrollingElement, ...panes()]);
      for (let above of stops)
        while ((above = above.parentElement)) if (above.scrollTop) boxes.add(above);
      boxes.forEach(box => box.scrollTo({top: 0, behavior: "instant"}));
      for (const node of stops) {
        await frame();
        node.scrollIntoView({behavior: "instant"});
      }
      await frame();
      boxes.forEach(box => box.scrollTo({top: box.scrollHeight, behavior: "instant"}));
      // Without its style sheets, a page may be too short to move.
      for (const target of [document, ...panes()])
        target.dispatchEvent(new Event("scroll", {bubbles: target == document}));
      await frame();
      return true;
    },

    // The keys of the controls that load more, and of the others.
    survey() {
      controls = mayClick ? page.controls() : new Map();
      const more = [], others = [];
      for (const [key, node] of controls) {
        if (!page.loadsMore(node)) others.push(key);
        else if (node.checkVisibility()) more.push(key);
      }
      return [more, others];
    },

    press(key) {
      begin("pressing", controls.get(key));
      click(controls.get(key));
    },

    // Click a control to learn where it leads. Returns false if it is no longer on the page.
    async tryControl(key) {
      if (leftPage) { comeBack(); await page.pause(20); }
      if (!controls.get(key)?.isConnected) controls = page.controls();
      const node = controls.get(key);
      if (!node) return false;
      begin("trying", node);
      const before = found.length;
      click(node);
      await page.pause(0);
      const written = page.writtenAddress(node);
      if (written && found.length == before) note(written, label);
      return true;
    },
  });
})();
