import { html } from "../lib/view.js";
import { Filter, kindsOf, SiteFilter } from "../parts/filters.js";
import { Paged } from "../parts/lists.js";
import { PageTable } from "../parts/pages.js";
import { Empty } from "../parts/states.js";

const ORDERS = [["fetched", "First fetched"], ["newest", "Last fetched"]];
const JUDGED_ORDERS = [["relevance", "Most relevant"], ["uncertain", "Least certain"]];

export function Pages({ crawl, params }) {
  const { focused } = crawl.status;
  const [kinds, filtersOf] = kindsOf(crawl.status);
  const orders = [...(focused ? JUDGED_ORDERS : []), ...ORDERS];
  const { show, site, order = show === "failed" ? "newest" : orders[0][0] } = params;
  const nothing = html`<${Empty} icon="list" title="No such pages">${crawl.live ? "The crawl may yet find some." : "Try another filter."}<//>`;
  // The list is not read again after a mark, so that rows stay where the keyboard is.
  return html`
    <div class="filters">
      <${Filter} label="Show" name="show" options=${kinds} params=${{ show }} />
      <${Filter} label="Order" name="order" options=${orders} params=${{ order }} />
      <${SiteFilter} crawl=${crawl} params=${params} />
      ${focused && html`<p class="muted keys">In a row, <kbd>J</kbd> <kbd>K</kbd> move and <kbd>Y</kbd> <kbd>N</kbd> mark</p>`}
    </div>
    <div class="card">
      <${Paged} path="${crawl.path}/pages" query=${{ ...filtersOf(show), site, order }} params=${params}
        version=${crawl.edition} empty=${nothing}>
        ${(pages) => html`<${PageTable} crawl=${crawl} pages=${pages} />`}
      <//>
    </div>`;
}
