import { useData } from "../lib/data.js";
import { pageLink } from "../lib/route.js";
import { html, useMemo } from "../lib/view.js";
import { titleOf } from "../parts/pages.js";
import { Empty, Loaded } from "../parts/states.js";

const MOST = 60;

function grid(name, { pages, edges }) {
  const linked = new Set(edges.map(String));
  const cell = (from, to) => (linked.has(`${from},${to}`)
    ? html`<td class="on" title="${titleOf(pages[from])} → ${titleOf(pages[to])}"><span class="unseen">1</span></td>`
    : html`<td class=${from === to ? "self" : null} />`);
  return html`
    <div class="scrolls" tabindex="0" role="region" aria-label="Connectivity matrix">
      <table class="matrix">
        <thead>
          <tr><td />${pages.map((page, place) => html`<th scope="col" title=${titleOf(page)}>${place + 1}</th>`)}</tr>
        </thead>
        <tbody>
          ${pages.map((page, from) => html`
            <tr>
              <th scope="row"><a href=${pageLink(name, page.url)}><span class="clip">${titleOf(page)}</span>${from + 1}</a></th>
              ${pages.map((other, to) => cell(from, to))}
            </tr>`)}
        </tbody>
      </table>
    </div>`;
}

export function Matrix({ crawl: { name, path, status } }) {
  const whole = status.pages - status.errors <= MOST;
  const graph = useData(`${path}/graph`, whole ? { limit: MOST } : { limit: 40, order: "rank" });
  // The frame is drawn again each second, and thousands of cells need not be.
  const table = useMemo(() => graph.data && grid(name, graph.data), [graph.data]);
  return html`
    <p class="toolbar muted">
      A square is filled where the row’s page links to the column’s.
      ${!whole && " This crawl is large, so these are its 40 pages with the highest PageRank."}
    </p>
    <${Loaded} from=${graph}>${({ pages }) => (pages.length ? table : html`<${Empty}>No page has been fetched yet.<//>`)}<//>`;
}
