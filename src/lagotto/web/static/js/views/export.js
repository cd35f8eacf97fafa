import { downloadUrl } from "../lib/api.js";
import { useData } from "../lib/data.js";
import { count } from "../lib/format.js";
import { change } from "../lib/route.js";
import { html } from "../lib/view.js";
import { Card, TextField } from "../parts/controls.js";
import { CategoryFilter, Filter, kindsOf, SiteFilter } from "../parts/filters.js";
import { Icon } from "../parts/icon.js";
import { Failure } from "../parts/states.js";

const FORMATS = [
  ["csv", "CSV", "A row for each page, for spreadsheets."],
  ["jsonl", "JSON Lines", "An object for each page, with its text, for programs."],
  ["parquet", "Parquet", "Columns, for pandas, Polars and DuckDB."],
  ["markdown", "Markdown", "The main text in one file, for language models."],
  ["chunks", "Chunks", "The main text in sections of a bounded size, each with its link, for retrieval."],
  ["files", "Original files", "Pages and documents as they were served, in a ZIP archive."],
  ["wacz", "WACZ", "A web archive, for ReplayWeb.page."],
  ["graphml", "GraphML", "The link graph, for Gephi and NetworkX."],
];

const HAVE_COLUMNS = ["csv", "jsonl", "parquet"];
const PAGE_KINDS = [["", "Any"], ["article", "Articles"], ["list", "Lists"], ["product", "Products"], ["forum", "Forums"], ["document", "Documents"], ["other", "Other"]];

export function Export({ crawl, about, params }) {
  const [kinds, filtersOf] = kindsOf(crawl.status);
  const { show, site, category, duplicates, kind, type, allow, deny, columns, chunk_size } = params;
  const filters = { ...filtersOf(show), site, category, duplicates, kind, type, allow, deny };
  const optionsOf = (format) => (format === "chunks" ? { chunk_size } : HAVE_COLUMNS.includes(format) ? { columns } : {});
  const typed = (name, label, placeholder) => html`
    <${TextField} label=${label} placeholder=${placeholder} defaultValue=${params[name] ?? ""} onType=${() => {}}
      onChange=${(event) => change({ [name]: event.target.value.trim() })} />`;
  const total = useData(`${crawl.path}/count`, filters, { version: crawl.version });
  const row = ([format, title, use]) => html`
    <li>
      <div class="grow"><strong>${title}</strong><p class="muted">${use}</p></div>
      ${format === "parquet" && !about.parquet
        ? html`<code>pip install ".[parquet]"</code>`
        : html`
          <a class="button" download aria-label="Download ${title}" href=${downloadUrl(`${crawl.path}/export`, { format, ...filters, ...optionsOf(format) })}>
            <${Icon} name="download" /><span class="extra">Download</span>
          </a>`}
    </li>`;
  return html`
    <div class="filters">
      <${Filter} label="Take" name="show" options=${kinds} params=${params} />
      <${SiteFilter} crawl=${crawl} params=${params} />
      <${CategoryFilter} crawl=${crawl} params=${params} />
      <${Filter} label="Duplicates" name="duplicates" options=${[["", "Keep"], ["false", "Leave out"]]} params=${params} />
      <${Filter} label="Kind" name="kind" options=${PAGE_KINDS} params=${params} />
    </div>
    <div class="filters">
      ${typed("type", "Types", "html,pdf")}
      ${typed("allow", "Only URLs like", "*/docs/*")}
      ${typed("deny", "No URLs like", "*/tag/*")}
      ${typed("columns", "Columns", "url,title,markdown")}
      ${typed("chunk_size", "Tokens in a chunk", "512")}
    </div>
    ${total.error && html`<${Failure} error=${total.error} />`}
    <${Card} title=${total.data === undefined ? "Export" : `Export ${count(total.data, "page")}`}>
      <ul class="rows">${FORMATS.map(row)}</ul>
    <//>`;
}
