// Pause, stop, resume, and the dialog that changes limits and adds seeds.
import { request } from "../lib/api.js";
import { useAction } from "../lib/data.js";
import { link } from "../lib/route.js";
import { fromForm, SEEDS, toForm } from "../lib/settings.js";
import { stateOf } from "../lib/states.js";
import { html, useState } from "../lib/view.js";
import { Button, Dialog } from "../parts/controls.js";
import { Icon } from "../parts/icon.js";
import { FormError, Setting, SettingGroups, useFormErrors } from "../parts/setting.js";
import { toast } from "../parts/toasts.js";

const UP_FRONT = ["max_pages", "max_time"];
const MORE_SEEDS = { ...SEEDS, help: "The scope grows to take them in. One on each line." };
const SITE = { name: "site", metavar: "example.org", help: "Nothing more is fetched from it.", choices: [] };
const RETRY = { name: "retry", help: "Also cut pages and missing sitemaps. Passing errors are always tried again.", default: false };

export function StatePill({ info }) {
  const [word, tone] = stateOf(info);
  return html`<span class="pill ${tone}">${word}</span>`;
}

/** A limit that ended the run would end the next one at once, so the form doubles it. */
function roomToGoOn({ status, settings, live }) {
  const limit = status.ended;
  const reached = !live && ["max_pages", "max_finds", "max_bytes", "give_up_after"].includes(limit);
  const used = limit === "max_pages" ? status.pages : 0;
  return reached && settings[limit] ? { [limit]: String(2 * Math.max(settings[limit], used)) } : {};
}

function Adjust({ crawl, about, resuming, onClose }) {
  const settings = about.settings.filter((setting) => setting.adjustable);
  const [before] = useState(() => toForm(crawl.settings));
  const [form, setForm] = useState({ ...before, ...(resuming && roomToGoOn(crawl)) });
  const { errors, report, clear } = useFormErrors([SEEDS, SITE, ...settings]);
  const [act, busy] = useAction(report);
  const send = (method, part, body) => request(method, `${crawl.path}/${part}`, body);

  async function apply() {
    const changes = fromForm(settings, form, before);
    const { seeds } = fromForm([SEEDS], form);
    if (Object.keys(changes).length) await send("PATCH", "settings", { settings: changes });
    if (form.site?.trim()) {
      await send("POST", "blocks", { site: form.site.trim() }).catch((error) => {
        throw Object.assign(error, { field: "site" });
      });
    }
    if (seeds) await send("POST", "seeds", { seeds });
    if (resuming) await send("POST", "resume", { retry: form.retry === true });
    else toast("The changes are made.");
    crawl.touch();
    onClose();
  }

  function onType(name, typed) {
    setForm({ ...form, [name]: typed });
    clear(name);
  }

  const shared = { form, errors, onType };
  const field = (setting, label) => html`<${Setting} setting=${setting} label=${label} ...${shared} />`;
  const inFront = (setting) => UP_FRONT.includes(setting.name);
  return html`
    <${Dialog} title=${resuming ? "Resume the crawl" : "Adjust the crawl"}
      note=${resuming ? "It keeps its pages and what it has learned." : "Changes apply at once. An empty limit is no limit."}
      confirm=${resuming ? "Resume" : "Apply"} busy=${busy} onSubmit=${() => act(apply)} onClose=${onClose}>
      <${FormError} errors=${errors} />
      <div class="fields">
        ${settings.filter(inFront).map((setting) => field(setting))}
        ${field(MORE_SEEDS, "Add start pages")}
        ${field(SITE, "Block a site")}
        ${resuming && field(RETRY, "Try failures again")}
      </div>
      <div class="card"><${SettingGroups} settings=${settings.filter((one) => !inFront(one))} ...${shared} /></div>
    <//>`;
}

function Order({ crawl, name, label, ...rest }) {
  const [act, busy] = useAction();
  const give = () => act(() => request("POST", `${crawl.path}/${name}`).then(crawl.touch));
  return html`<${Action} label=${label} busy=${busy} onClick=${give} ...${rest} />`;
}

const Action = ({ label, ...rest }) =>
  html`<${Button} aria-label=${label} ...${rest}><span class="extra">${label}</span><//>`;

export function Actions({ crawl, about }) {
  const [dialog, setDialog] = useState(null);
  const toggle = crawl.status.state === "paused"
    ? { name: "unpause", label: "Resume", icon: "play", class: "primary" }
    : { name: "pause", label: "Pause", icon: "pause" };
  return html`
    <div class="inline actions">
      ${crawl.live
        ? html`<${Order} crawl=${crawl} ...${toggle} /><${Order} crawl=${crawl} name="stop" label="Stop" icon="stop" />`
        : html`<${Action} label="Resume" icon="play" onClick=${() => setDialog("resume")} />`}
      <${Action} label="Adjust" icon="sliders" onClick=${() => setDialog("adjust")} />
      ${!about.single && html`
        <a class="button quiet extra" href=${link(["new"], { copy: crawl.name })}
          title="Copy to a new crawl" aria-label="Copy to a new crawl"><${Icon} name="copy" /></a>`}
      ${dialog && html`
        <${Adjust} crawl=${crawl} about=${about} resuming=${dialog === "resume"} onClose=${() => setDialog(null)} />`}
    </div>`;
}
