import { request } from "../lib/api.js";
import { useAction, useData } from "../lib/data.js";
import { ago, duration, moment, number, percent, sentence } from "../lib/format.js";
import { inFormWords } from "../lib/settings.js";
import { isActive } from "../lib/states.js";
import { html, useState } from "../lib/view.js";
import { Button, Card, Field, Select, submitting, TextField } from "../parts/controls.js";
import { Diff } from "../parts/diff.js";
import { JobNotices } from "../parts/jobs.js";
import { Bar, Figure, Paged } from "../parts/lists.js";
import { PageName } from "../parts/pages.js";
import { Empty, Failure } from "../parts/states.js";

const DAY = 86400;
const PERIODS = ["hour", "day", "week"].map((period) => [period, period]);
const TONES = { new: "live", changed: "warn", gone: "bad" };

function Estimates({ crawl }) {
  const { data, error, reload } = useData(`${crawl.path}/freshness`, {}, { version: crawl.version });
  if (error) return html`<${Failure} error=${error} retry=${reload} />`;
  return data && html`
    <dl class="card figures">
      <${Figure} label="Fresh" value=${percent(data.freshness)} note="estimated"><${Bar} share=${data.freshness} /><//>
      <${Figure} label="Out of date by" value=${duration(data.age_days * DAY)} note="on average" />
      <${Figure} label="Changes caught" value=${number(data.changes_caught)} note="about ${number(data.missed_updates)} missed" />
      <${Figure} label="Revisits" value=${number(data.downloads)} note="last ${ago(data.last_round)}" />
      <${Figure} label="For ${percent(data.wanted_freshness)} fresh" value=${number(Math.ceil(data.budget_needed))} note="pages a day" />
    </dl>`;
}

/** A form with one budget, which `send(budget)` hands in. */
function useBudget(crawl, initial, send) {
  const [value, setValue] = useState(initial);
  const [error, setError] = useState(null);
  const [act, busy] = useAction((problem) => setError(inFormWords(problem.message)));
  const run = (work) => act(() => work(value).then(() => setError(null)).then(crawl.touch));
  const field = html`<${TextField} label="Pages or share" value=${value} onType=${setValue} error=${error} required />`;
  return { field, busy, run, onSubmit: submitting(() => run(send)) };
}

function Once({ crawl }) {
  const job = crawl.jobs.find(({ task }) => task === "refresh");
  const usual = String(Math.min(200, crawl.status.pages) || 1);
  const form = useBudget(crawl, usual, (budget) => request("POST", `${crawl.path}/refresh`, { budget }));
  const working = job && isActive(job);
  return html`
    <${Card} title="Refresh now" note="It revisits the pages that are likeliest to have changed.">
      <form class="toolbar foot" onSubmit=${form.onSubmit}>
        ${form.field}
        <${Button} type="submit" class="primary" icon="refresh" busy=${form.busy || working} disabled=${crawl.live && !working}>Refresh<//>
      </form>
      <p class="toolbar muted" role="status">
        ${crawl.live && !working ? "This has to wait until the crawl has ended." : job?.note}
      </p>
    <//>`;
}

function Schedule({ crawl }) {
  const job = crawl.jobs.find((one) => one.task === "watch" && isActive(one));
  const [amount = "10%", every = "day"] = job?.note.split("/") ?? [];
  const [period, setPeriod] = useState(every);
  const path = `${crawl.path}/schedule`;
  const form = useBudget(crawl, amount, (budget) => request("PUT", path, { budget: `${budget}/${period}` }));
  return html`
    <${Card} title="Keep it fresh" note="It goes on in the background when the app is closed."
      actions=${html`<span class="pill ${job ? "live" : ""}">${job ? "On" : "Off"}</span>`}>
      <form class="toolbar foot" onSubmit=${form.onSubmit}>
        ${form.field}
        <${Field} label="Each">${(attributes) => html`<${Select} options=${PERIODS} value=${period} onPick=${setPeriod} ...${attributes} />`}<//>
        <${Button} type="submit" busy=${form.busy}>${job ? "Change" : "Turn on"}<//>
        ${job && html`<${Button} onClick=${() => form.run(() => request("DELETE", path))}>Turn off<//>`}
      </form>
      <p class="toolbar muted">${job && `Revisiting ${amount} each ${every}, in small rounds.`}</p>
    <//>`;
}

function Changes({ crawl, params }) {
  const row = (change) => html`
    <li>
      <div class="grow stack">
        <div class="inline">
          <${PageName} name=${crawl.name} page=${change} tab=${change.kind === "changed" ? "versions" : null} />
          <time class="muted extra" title=${moment(change.found_at)}>${ago(change.found_at)}</time>
          <span class="pill ${TONES[change.kind]} still">${sentence(change.kind)}</span>
        </div>
        ${change.note && html`<span class="reasons">${change.note}</span>`}
        ${change.diff && html`<${Diff} lines=${change.diff.split("\n")} most=${8} />`}
      </div>
    </li>`;
  const none = html`<${Empty} icon="refresh" title="No changes yet">New, changed and vanished pages appear here after a refresh.<//>`;
  return html`
    <${Card} title="Changes">
      <${Paged} path="${crawl.path}/changes" params=${params} version=${crawl.version} empty=${none}>
        ${(changes) => html`<ul class="rows">${changes.map(row)}</ul>`}
      <//>
    <//>`;
}

export const Freshness = ({ crawl, params }) => html`
  <${JobNotices} crawl=${crawl} tasks=${["refresh", "watch"]} />
  <${Estimates} crawl=${crawl} />
  <div class="halves"><${Once} crawl=${crawl} /><${Schedule} crawl=${crawl} /></div>
  <${Changes} crawl=${crawl} params=${params} />`;
