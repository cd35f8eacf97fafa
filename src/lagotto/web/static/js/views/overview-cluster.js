import { useData } from "../lib/data.js";
import { ago, count, duration, number, sentence } from "../lib/format.js";
import { seriesName } from "../lib/theme.js";
import { html } from "../lib/view.js";
import { Card } from "../parts/controls.js";
import { Figure, Table } from "../parts/lists.js";
import { Empty, Loaded } from "../parts/states.js";

const TONES = { crawling: "live", silent: "bad" };

function Totals({ cluster: { workers, partitions, ...cluster } }) {
  const silent = workers.filter(({ state }) => state === "silent").length;
  const unowned = partitions.filter(({ worker }) => !worker).length;
  return html`
    <dl class="figures ruled">
      <${Figure} label="Workers" value=${number(workers.length)} note=${silent > 0 && `${silent} silent`} />
      <${Figure} label="Partitions" value=${number(partitions.length)} note=${unowned > 0 && `${unowned} with no worker`} />
      <${Figure} label="Lag" value=${duration(cluster.lag_seconds)} note="${number(cluster.lag_batches)} to collect" />
      <${Figure} label="Links exchanged" value=${number(cluster.links_sent)} note="${number(cluster.links_waiting)} on their way" />
    </dl>`;
}

function Workers({ cluster: { workers, partitions }, live }) {
  const names = workers.map((worker) => worker.name).sort();
  const paint = (name) => ({ background: `var(--${names.includes(name) ? seriesName(names.indexOf(name)) : "line"})` });
  const who = ({ name, node, region }) => html`
    <span class="clip"><i class="swatch" style=${paint(name)} /> ${name} <span class="muted">${node} ${region}</span></span>`;
  const state = ({ state, silent_for: silence }) => html`
    <span class="pill ${TONES[state] ?? ""}">${sentence(state)}${state === "silent" && ` for ${duration(silence)}`}</span>`;
  const columns = [
    ["Worker", who, "wide"],
    live && ["State", state],
    ["Partitions", (one) => one.partitions, "numeric extra"],
    ["Pages", (one) => number(one.pages), "numeric"],
    ["Links waiting", (one) => number(one.queued), "numeric extra"],
    live && ["Pages a second", (one) => number(one.pages_per_second, 1), "numeric extra"],
  ];
  const cell = ({ number: place, worker, hosts }) => html`
    <i style=${paint(worker)} class=${hosts ? null : "empty"}
      title="Partition ${place}: ${worker ?? "no worker"}, ${count(hosts, "host")}" />`;
  return workers.length > 0 && html`
    <${Table} columns=${columns} rows=${workers} />
    <div class="partitions" role="img" aria-label="The partitions, coloured by worker">${partitions.map(cell)}</div>
    <p class="toolbar muted">A square is a partition, in its worker’s colour. A pale one has nothing to fetch.</p>`;
}

export function Cluster({ crawl: { path, live }, polling }) {
  const status = useData(`${path}/cluster`, {}, polling);
  const body = (cluster) => (cluster
    ? html`<${Totals} cluster=${cluster} /><${Workers} cluster=${cluster} live=${live} />`
    : html`<${Empty}>No worker has reported yet.<//>`);
  return html`
    <${Card} title="Cluster" note=${!live && status.data && `As it was ${ago(status.data.at)}`}>
      <${Loaded} from=${status}>${body}<//>
    <//>`;
}
