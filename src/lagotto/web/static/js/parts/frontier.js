import { shortUrl } from "../lib/format.js";
import { pageLink } from "../lib/route.js";
import { html } from "../lib/view.js";
import { Empty } from "./states.js";

function Movement({ from, to }) {
  if (from < 0) return html`<span class="move up">new</span>`;
  if (from === to) return null;
  return html`<span class="move ${from > to ? "up" : "down"}">${from > to ? "▲" : "▼"} ${Math.abs(from - to)}</span>`;
}

/** The links that go next. With `before`, an earlier list, each shows how far it has moved. */
export function Frontier({ name, links, before, most }) {
  if (!links.length) return html`<${Empty}>No link is waiting.<//>`;
  const earlier = before?.map((link) => link.url);
  return html`
    <ol class="rows frontier">
      ${links.slice(0, most).map(({ url, score, reasons }, place) => html`
        <li key=${url}>
          <div class="page-name">
            <a href=${pageLink(name, url)} title=${url}>${shortUrl(url)}</a>
            <span class="reasons">${reasons.join(" · ") || "Next in the strategy’s order"}</span>
          </div>
          ${earlier && html`<${Movement} from=${earlier.indexOf(url)} to=${place} />`}
          ${reasons.length > 0 && html`<span class="score" title="The link’s score">${score.toFixed(2)}</span>`}
        </li>`)}
    </ol>`;
}
