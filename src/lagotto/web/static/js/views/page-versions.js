import { useData } from "../lib/data.js";
import { moment } from "../lib/format.js";
import { crawlLink } from "../lib/route.js";
import { html, useState } from "../lib/view.js";
import { Choice } from "../parts/controls.js";
import { Diff } from "../parts/diff.js";
import { Empty, Loaded } from "../parts/states.js";

function Comparison({ crawl, url, versions }) {
  const [ids, setIds] = useState({ old: String(versions.at(-2).id), new: String(versions.at(-1).id) });
  const diff = useData(`${crawl.path}/diff`, { url, ...ids });
  const options = versions.map(({ id, fetched_at }, place) => [String(id), `${place + 1}: ${moment(fetched_at)}`]);
  const choice = (label, side) => html`
    <${Choice} label=${label} options=${options} value=${ids[side]} onPick=${(id) => setIds({ ...ids, [side]: id })} />`;
  return html`
    <div class="padded stack">
      <div class="filters">${choice("From version", "old")}${choice("To version", "new")}</div>
      <${Loaded} from=${diff}>
        ${(lines) => (lines.length ? html`<${Diff} lines=${lines} />` : html`<${Empty}>Their text is the same.<//>`)}
      <//>
    </div>`;
}

export function Versions({ crawl, url }) {
  const kept = useData(`${crawl.path}/versions`, { url }, { version: crawl.version });
  const refresh = html`<a class="button" href=${crawlLink(crawl.name, "freshness")}>Refresh the crawl</a>`;
  return html`
    <${Loaded} from=${kept}>
      ${(versions) => (versions.length > 1
        ? html`<${Comparison} key=${versions.length} crawl=${crawl} url=${url} versions=${versions} />`
        : html`<${Empty} action=${refresh}>There is one version so far. A refresh keeps another when the page has changed.<//>`)}
    <//>`;
}
