import { useData } from "../lib/data.js";
import { count, duration, number, sentence } from "../lib/format.js";
import { seriesName } from "../lib/theme.js";
import { html } from "../lib/view.js";
import { Card } from "../parts/controls.js";
import { Table } from "../parts/lists.js";

export function Cluster({ crawl, polling }) {
  const cluster = useData(`${crawl.path}/cluster`, {}, polling).data;
  if (!cluster?.workers.length) return null;
  const names = cluster.workers.map((worker) => worker.name);
  const paint = (name) => ({ background: `var(--${names.includes(name) ? seriesName(names.indexOf(name)) : "line"})` });
  const columns = [
    ["Worker", (one) => html`<span class="clip"><i class="swatch" style=${paint(one.name)} /> ${one.name} <span class="muted">${one.node}</span></span>`, "wide"],
    ["State", (one) => sentence(one.state)],
    ["Partitions", (one) => one.partitions, "numeric extra"],
    ["Pages", (one) => number(one.pages), "numeric"],
    ["Waiting", (one) => number(one.queued), "numeric extra"],
    ["A second", (one) => number(one.pages_per_second, 1), "numeric"],
  ];
  const cell = ({ number: place, worker, hosts }) =>
    html`<i style=${paint(worker)} title="Partition ${place}: ${worker ?? "no worker"}, ${count(hosts, "host")}" />`;
  const note = `This folder is ${duration(cluster.lag_seconds)} behind the workers, and ${count(cluster.links_waiting, "link")} wait to be handed over.`;
  return html`
    <${Card} title="Workers" note=${note}>
      <${Table} columns=${columns} rows=${cluster.workers} />
      <div class="partitions" role="img" aria-label="The partitions, coloured by worker">${cluster.partitions.map(cell)}</div>
    <//>`;
}
