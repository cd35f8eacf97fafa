import { downloadUrl } from "../lib/api.js";
import { useData } from "../lib/data.js";
import { count } from "../lib/format.js";
import { html } from "../lib/view.js";
import { Card } from "../parts/controls.js";
import { CategoryFilter, Filter, kindsOf, SiteFilter } from "../parts/filters.js";
import { Icon } from "../parts/icon.js";
import { Failure } from "../parts/states.js";

const FORMATS = [
  ["csv", "CSV", "A row for each page, for spreadsheets."],
  ["jsonl", "JSON Lines", "An object for each page, with its text, for programs."],
  ["parquet", "Parquet", "Columns, for pandas, Polars and DuckDB."],
  ["markdown", "Markdown", "The main text in one file, for language models."],
  ["files", "Original files", "Pages and documents as they were served, in a ZIP archive."],
  ["wacz", "WACZ", "A web archive, for ReplayWeb.page."],
  ["graphml", "GraphML", "The link graph, for Gephi and NetworkX."],
];

export function Export({ crawl, about, params }) {
  const [kinds, filtersOf] = kindsOf(crawl.status);
  const { show, site, category, duplicates } = params;
  const filters = { ...filtersOf(show), site, category, duplicates };
  const total = useData(`${crawl.path}/count`, filters, { version: crawl.version });
  const row = ([format, title, use]) => html`
    <li>
      <div class="grow"><strong>${title}</strong><p class="muted">${use}</p></div>
      ${format === "parquet" && !about.parquet
        ? html`<code>pip install ".[parquet]"</code>`
        : html`
          <a class="button" download aria-label="Download ${title}" href=${downloadUrl(`${crawl.path}/export`, { format, ...filters })}>
            <${Icon} name="download" /><span class="extra">Download</span>
          </a>`}
    </li>`;
  return html`
    <div class="filters">
      <${Filter} label="Take" name="show" options=${kinds} params=${params} />
      <${SiteFilter} crawl=${crawl} params=${params} />
      <${CategoryFilter} crawl=${crawl} params=${params} />
      <${Filter} label="Duplicates" name="duplicates" options=${[["", "Keep"], ["false", "Leave out"]]} params=${params} />
    </div>
    ${total.error && html`<${Failure} error=${total.error} />`}
    <${Card} title=${total.data === undefined ? "Export" : `Export ${count(total.data, "page")}`}>
      <ul class="rows">${FORMATS.map(row)}</ul>
    <//>`;
}
