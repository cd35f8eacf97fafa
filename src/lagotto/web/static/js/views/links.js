import { count, number } from "../lib/format.js";
import { html } from "../lib/view.js";
import { Tabs } from "../parts/controls.js";
import { Filter } from "../parts/filters.js";
import { Bar, Paged, Table } from "../parts/lists.js";
import { PageName, UrlLink } from "../parts/pages.js";
import { Empty } from "../parts/states.js";
import { LinkMap } from "./links-map.js";
import { Matrix } from "./links-matrix.js";

function Rank({ crawl, params }) {
  const hosts = params.of === "hosts";
  const table = (rows, { offset }) => {
    const columns = [
      ["#", (row, place) => number(offset + place + 1), "numeric muted"],
      hosts
        ? ["Host", (row) => html`<span class="clip">${row.host || "Local files"}</span>`, "wide"]
        : ["Page", (row) => html`<${PageName} name=${crawl.name} page=${row} />`, "wide"],
      hosts && ["Pages", (row) => number(row.pages), "numeric"],
      ["", (row) => html`<span class="score"><${Bar} share=${row.pagerank / rows[0].pagerank} /></span>`, "extra"],
      ["PageRank", (row) => `${(100 * row.pagerank).toPrecision(3)}%`, "numeric"],
    ];
    return html`<${Table} columns=${columns} rows=${rows} />`;
  };
  return html`
    <div class="toolbar">
      <${Filter} label="Rank" name="of" options=${[["", "Pages"], ["hosts", "Hosts"]]} params=${params} />
      ${crawl.status.finds > 0 && html`
        <${Filter} label="Favour" name="relevance" options=${[["", "No page"], ["true", "Relevant pages"]]} params=${params} />`}
      <p class="muted keys">The share of its time that a random surfer spends there</p>
    </div>
    <${Paged} path="${crawl.path}/rank${hosts ? "/hosts" : ""}" query=${{ relevance: params.relevance }} params=${params}
      version=${crawl.version} waiting="Ranking the pages…" empty=${html`<${Empty}>No page has been fetched yet.<//>`}>${table}<//>`;
}

function Broken({ crawl: { name, path, version }, params }) {
  const holder = ({ source, anchor }) => html`
    <li><${UrlLink} name=${name} url=${source} />${anchor && html`<span class="muted clip">“${anchor}”</span>`}</li>`;
  const row = (dead) => html`
    <li key=${dead.url}>
      <div class="page-name">
        <${UrlLink} name=${name} url=${dead.url} />
        <span><span class="error">${dead.error}</span><span class="muted"> · ${count(dead.count, "link")}, from:</span></span>
        <ul class="holders">${dead.links.slice(0, 3).map(holder)}</ul>
      </div>
    </li>`;
  const none = html`<${Empty} icon="check" title="No broken links">Every link that the crawl followed led to a page.<//>`;
  return html`
    <${Paged} path="${path}/broken" params=${params} version=${version} empty=${none} waiting="Checking the links…">
      ${(links) => html`<ul class="rows">${links.map(row)}</ul>`}
    <//>`;
}

const PARTS = [["rank", "PageRank", Rank], ["map", "Map", LinkMap], ["matrix", "Matrix", Matrix], ["broken", "Broken", Broken]];

export function Links({ crawl, params }) {
  const [tab, , Part] = PARTS.find(([tab]) => tab === params.tab) ?? PARTS[0];
  return html`<div class="card"><${Tabs} value=${tab} tabs=${PARTS} /><${Part} crawl=${crawl} params=${params} /></div>`;
}
