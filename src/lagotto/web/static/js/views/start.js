import { crawlPath, request } from "../lib/api.js";
import { useAction, useData, useDraft, useFilling } from "../lib/data.js";
import { lines } from "../lib/format.js";
import { crawlLink, go } from "../lib/route.js";
import { freeName, fromForm, SEEDS, toForm } from "../lib/settings.js";
import { html, useEffect } from "../lib/view.js";
import { Button, Card, submitting } from "../parts/controls.js";
import { FormError, Setting, SettingGroups, useFormErrors } from "../parts/setting.js";
import { Loading } from "../parts/states.js";
import { toast } from "../parts/toasts.js";
import { Configurations } from "./start-configs.js";

const FRESH = { max_pages: "500" };
const UP_FRONT = ["topic", "max_pages"];
const NAME = { name: "name", help: "Its folder gets this name.", choices: [], default: null };
const TOPIC = {
  metavar: "birds and their migration",
  help: "In plain words. Leave it empty to collect every page.",
};

/** A free name, from the topic or else from the first start page. */
function suggestedName(form, taken) {
  const site = (lines(form.seeds ?? "")[0] ?? "").replace(/^\w+:\/+(www\.)?/, "").split("/")[0];
  const words = (form.topic?.trim() || site).toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["crawl"];
  return freeName(words.slice(0, 4).join("-").slice(0, 40).replace(/-$/, ""), taken);
}

function withTrees(settings, trees = []) {
  const tree = { choices: trees.map((name) => `${name}.toml`), unset: "none" };
  return settings.map((one) => (one.name === "categories" ? { ...one, ...tree } : one));
}

export function Start({ about, params }) {
  const [form, amend, setForm] = useDraft("lagotto.start", FRESH);
  const taken = useData("/crawls", { limit: 500 }).data?.items.map((info) => info.name) ?? [];
  const settings = withTrees(about.settings, useData("/trees").data);
  const { errors, report, clear } = useFormErrors([SEEDS, NAME, ...settings]);
  const [act, busy] = useAction(report);
  const name = form.name?.trim() || suggestedName(form, taken);
  const values = fromForm([SEEDS, ...settings], form);

  function load({ out, ...loaded }) {
    setForm({ ...toForm(loaded), name: out?.split(/[\\/]/).filter(Boolean).at(-1) });
    report();
  }

  async function copy() {
    const here = location.hash;
    const info = await request("GET", crawlPath(params.copy));
    if (location.hash !== here) return;
    // A crawl that never began gives its name to the corrected one.
    load({ ...info.settings, seeds: info.seeds, out: info.status.ended === "seeds" ? info.name : null });
    toast(`These are the settings of ${info.name}.`);
    location.replace("#/new");
  }
  const filling = useFilling(params.copy, copy, report);

  useEffect(() => {
    if (!params.tree) return;
    amend({ categories: `${params.tree}.toml` });
    toast(`It will look for the categories of ${params.tree}.toml.`);
    location.replace("#/new");
  }, [params.tree]);

  async function start() {
    const crawl = { name, settings: values };
    const problems = await request("POST", "/check", crawl);
    if (problems.length) return report(...problems);
    await request("POST", "/crawls", crawl);
    setForm(FRESH);
    go(crawlLink(name));
  }

  function onType(field, typed) {
    amend({ [field]: typed });
    clear(field);
  }

  if (filling) return html`<div class="sheet"><${Loading} /></div>`;
  const shared = { form, errors, onType };
  const named = (wanted) => settings.find((setting) => setting.name === wanted);
  return html`
    <div class="sheet narrow stack">
      <header class="heading">
        <div><h1>New crawl</h1><p class="muted">Say where to begin and what to find. The rest is optional.</p></div>
      </header>
      <form class="stack" onSubmit=${submitting(() => act(start))}>
        <${Card} class="padded stack">
          <${Setting} class="large" label="Where should it start?" setting=${SEEDS} ...${shared} />
          <${Setting} class="large" label="What are you looking for?"
            setting=${{ ...named("topic"), ...TOPIC }} ...${shared} />
          <div class="fields">
            <${Setting} setting=${{ ...NAME, metavar: name }} ...${shared} />
            <${Setting} setting=${{ ...named("max_pages"), help: "You can raise it later." }} ...${shared} />
          </div>
          <${FormError} errors=${errors} />
          <div class="inline">
            <${Button} type="submit" class="primary large" icon="play" busy=${busy}>Start crawling<//>
            <span class="muted">${busy ? "Getting ready…" : "It obeys robots.txt, and goes on if you close this page."}</span>
          </div>
        <//>
        <${Card} title="More options">
          <${SettingGroups} settings=${settings.filter((one) => !UP_FRONT.includes(one.name))} ...${shared} />
        <//>
      </form>
      <${Configurations} name=${name} values=${values} onLoad=${load} onProblem=${report}
        onClear=${() => load({ max_pages: FRESH.max_pages })} />
    </div>`;
}
