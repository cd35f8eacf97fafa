// Tells what on a page may be clicked, what loads more, and what must be left alone.
(() => {
  const {clicked, shadowRoots} = __lagotto;

  const words = list => new RegExp(`(?<!\\p{L})(?:${list.join("|")})(?!\\p{L})`, "iu");
  const DESTROYS = [
    "delete", "remove", "destroy", "erase", "purge", "trash", "discard", "reset", "cancel",
    "revoke", "deactivate", "unsubscribe", "(?:log|sign)(?: me)? ?(?:out|off)", "add ?to ?cart",
    "check ?out", "submit", "löschen", "entfernen", "abmelden", "supprimer", "d[ée]connexion",
    "eliminar", "borrar", "cerrar sesi[oó]n", "elimina", "excluir", "verwijderen", "удалить",
  ];
  const COMMITS = [
    "add", "buy", "purchase", "pay", "(?:place|my) order", "order now", "book now", "cart",
    "basket", "donate", "send", "save", "publish", "confirm", "approve", "accept", "reject",
    "subscribe", "(?:up|down)?vote", "like", "(?:un)?follow", "clear", "disable", "close account",
    "mark as", "kaufen", "warenkorb", "senden", "speichern", "acheter", "panier", "envoyer",
    "déconnecter", "comprar", "carrito", "enviar", "выйти", "купить",
  ];
  const ACTS = words([...DESTROYS, ...COMMITS]);
  // Quoted addresses are judged as addresses, once a click has shown them.
  const QUOTED_ADDRESS = /(["'`])[#\w:.-]*[/.][^"'`\s]*\1/g;
  const DOM_CALL = /\.(?:add|remove|send)(?:Child|Class|Attribute|EventListener)?\(|clear[TI]\w+|cancelBubble/g;
  const ACTS_WITHOUT_SPACES = /削除|删除|刪除|ログアウト|退出|購入|购买|カート|购物车|送信|提交|삭제|🗑|🛒/u;
  const ACTING_PART = new RegExp(
    `^(?:${[...DESTROYS, "add", "buy", "vote"].join("|")})(?: \\S+){0,2}$`, "iu");
  const MORE = new RegExp([
    "^(?:load|show|view|see|get|fetch|display)(?: \\S+){0,2} (?:more|all|older|earlier|next)\\b",
    "^(?:\\d+ )?(?:more|older)(?: \\S+)?$", "^next(?: page| \\d+)?$",
    "^(?:mehr|weitere)(?: \\S+){0,2}$", "^(?:voir|afficher|charger) plus",
    "^(?:ver|cargar|mostrar|carregar) (?:más|mais)", "^(?:carica|mostra) altr", "^(?:laad|toon) meer",
    "^(?:показать|загрузить) ещ", "もっと見る|さらに表示|加载更多|載入更多|查看更多|더 ?보기",
  ].join("|"), "iu");
  const NAMED_MORE = /\b(?:load|show) ?more\b/i;

  const BUTTONS = "button, input, [role=button]";
  const CONTROLS = `${BUTTONS}, a, area, [role=link], [role=menuitem], [style*=pointer]`;
  const FIELDS = "select, option, textarea, label, form, input:not([type=button]), " +
    "[role=checkbox], [role=switch], [role=radio], :disabled, [aria-disabled=true]";
  const ADDRESSES = ["data-href", "data-url", "data-link"];
  const POINTING_DATA = /href|url|link|path|route|slug|page|nav|^(?:go|goto|to|id)$|[a-z]id$/i;

  // "addToCart" and "add-to-cart" both become "add to cart".
  const spaced = text => text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, " ").trim();
  const textOf = node => node.textContent.slice(0, 1000).replace(/\s+/g, " ").trim();
  const attributes = (node, names) => names.map(name => node.getAttribute(name) ?? "").join(" ");
  const parentOf = node => node.parentNode ?? node.host;
  const listens = node => clicked.has(node) || node.onclick || node.onmousedown || node.onmouseup;

  const labelOf = node => textOf(node) || attributes(node, ["aria-label", "title", "value", "alt"])
    .trim() || node.querySelector("img")?.alt || "";

  const isRoute = url => /^#(?:\/|!.)/.test(url.hash) &&
    url.href.split("#")[0] == location.href.split("#")[0];

  const isPlainLink = node => node?.matches("a[href], area[href]") &&
    !/^\s*(?:#[!0]?|#[^/!].*|javascript:.*)?\s*$/is.test(node.getAttribute("href"));

  function addressActs(url) {
    const parts = (url.pathname + url.search + url.hash).split(/[/?&=#!]/);
    return parts.some(part => ACTING_PART.test(spaced(part)));
  }

  function acts(node) {
    if (node.matches("[data-confirm], [data-method], [data-turbo-method], [formaction]")) return true;
    if (node.form && /submit|reset/.test(node.type)) return true;
    // A card's headline may well hold "save" or "remove". An order begins with its verb.
    const label = labelOf(node), said = spaced(label).split(" ");
    const isProse = said.length > 4 && !node.matches(BUTTONS);
    const icon = node.querySelector("i, svg, img");
    const handler = attributes(node, ["onclick"]).replace(QUOTED_ADDRESS, "").replace(DOM_CALL, " ");
    const names = attributes(node, ["id", "class", "name", "title", "aria-label", "data-action"]);
    const code = `${names} ${handler} ` +
      (icon && !isProse ? attributes(icon, ["class", "alt", "aria-label"]) : "");
    return ACTS.test((isProse ? said.slice(0, 2) : said).join(" ")) || ACTS.test(spaced(code)) ||
      ACTS_WITHOUT_SPACES.test(label.slice(0, 20));
  }

  // A click also reaches the controls around its target.
  function isHarmless(node) {
    const around = node.parentElement?.closest("button, a, [role=button], [onclick]:not(body)");
    return !acts(node) && (!around || isHarmless(around));
  }

  function writtenAddress(node) {
    const value = ADDRESSES.map(name => node.getAttribute(name)).find(Boolean);
    return value && /[/.?]/.test(value) && !/[\s{]/.test(value) ? value : null;
  }

  // jQuery keeps the selectors of the handlers that it delegates.
  const delegatedSelectors = () => [document, document.body]
    .flatMap(node => window.jQuery?._data?.(node, "events")?.click ?? [])
    .map(handler => handler.selector)
    .filter(selector => selector && CSS.supports(`selector(:is(${selector}))`));

  function isControl(node, selectors) {
    if (listens(node) || node.matches("a[href^='javascript:' i]")) return true;
    const looksLikeOne = node.matches(selectors) || node.matches("[class*=clickable]") ||
      Object.keys(node.dataset ?? {}).some(name => POINTING_DATA.test(name));
    if (!looksLikeOne && !node.matches("li, tr")) return false;
    if (node.querySelector("a[href]") || node.matches("a[href^='#']:not([href='#'], [href='#!'])"))
      return false;
    // Its handler may be on anything around it. A bare row counts only under a list that listens.
    for (let above = parentOf(node); above; above = parentOf(above))
      if (listens(above) && (looksLikeOne || above.matches?.("ul, ol, table, tbody"))) return true;
    return looksLikeOne && Boolean(listens(window));
  }

  // Names a control in a way that lasts when the page draws it anew.
  function keyOf(node) {
    const label = labelOf(node);
    let row = node;
    while (row.parentElement && textOf(row).length <= label.length) row = row.parentElement;
    const code = attributes(node, ["id", "onclick", "href"]) + JSON.stringify({...node.dataset});
    const context = row.textContent.length < 300 ? textOf(row) : "";
    return [node.localName, label.slice(0, 100), code.slice(0, 300), context].join("|");
  }

  const elements = query => [document.body ?? document, ...shadowRoots(document)]
    .flatMap(root => [...root.querySelectorAll(query)]);

  Object.assign(__lagotto, {
    elements, labelOf, isRoute, isHarmless, addressActs, writtenAddress,
    loadsMore: node => node.textContent.trim().length < 60 && (MORE.test(spaced(labelOf(node))) ||
      NAMED_MORE.test(spaced(attributes(node, ["id", "class"])))),

    // Everything that may be clicked, by key, in the order of the page.
    controls() {
      const found = new Map(), twins = new Map();
      const selectors = [CONTROLS, ...delegatedSelectors()].join();
      for (const node of elements(":not(script, style)")) {
        if (!writtenAddress(node) && !isControl(node, selectors)) continue;
        const link = node.closest("a, area");
        if (node.matches(FIELDS) || isPlainLink(link) || !isHarmless(node)) continue;
        const key = keyOf(node);
        twins.set(key, (twins.get(key) ?? 0) + 1);
        found.set(`${key}|${twins.get(key)}`, node);
      }
      return found;
    },
  });
})();
