// The editor for category trees. The TOML text is what is kept, and the outline is a view of it.
import { crawlPath, request, saveText } from "../lib/api.js";
import { useAction, useData, useDraft } from "../lib/data.js";
import { count } from "../lib/format.js";
import { crawlLink, go } from "../lib/route.js";
import { html, useEffect, useState } from "../lib/view.js";
import { Button, Card, Choice, TextField, Toggle } from "../parts/controls.js";
import { PageName } from "../parts/pages.js";
import { Empty, Loading, Notice } from "../parts/states.js";
import { toast } from "../parts/toasts.js";
import { Outline, rowsOf, tomlOf } from "./tree-outline.js";

const EMPTY = { name: "categories", text: "", rows: [{}] };
const pathOf = (name) => `/trees/${encodeURIComponent(name)}`;
const parsed = async (text) => (text.trim() ? rowsOf(await request("POST", "/toml/tree", { text })) : [{}]);

function Sample({ name, pages }) {
  const placed = pages.filter((page) => page.categories.length);
  const row = (page) => html`
    <li key=${page.url}>
      <div class="grow">
        <${PageName} name=${name} page=${page} />
        <span class="reasons">${page.categories[0]?.evidence}</span>
      </div>
      <div class="chips">
        ${page.categories.map(({ path }) => html`<span class="chip">${path.split("/").at(-1)}</span>`)}
        ${!page.categories.length && html`<span class="muted">None</span>`}
      </div>
    </li>`;
  return html`
    <p class="toolbar" role="status">${placed.length} of ${count(pages.length, "sample page")} found a category.</p>
    <ul class="rows">${[...placed, ...pages.filter((page) => !page.categories.length)].map(row)}</ul>`;
}

function Trial({ text, wanted, onProblem }) {
  const crawls = useData("/crawls", { limit: 500 }).data?.items.filter((info) => info.status?.pages);
  const [picked, setPicked] = useState(wanted);
  const [sample, setSample] = useState(null);
  const [act, busy] = useAction(onProblem);
  const name = picked ?? crawls?.[0]?.name;

  async function tryIt() {
    onProblem(null);
    setSample({ name, pages: await request("POST", `${crawlPath(name)}/tree/trial`, { text }) });
  }

  async function apply() {
    await request("PUT", `${crawlPath(name)}/tree`, { text });
    go(crawlLink(name, "categories"));
  }

  function body() {
    if (!crawls) return html`<${Loading} />`;
    if (!crawls.length) return html`<${Empty}>Sample pages come from a crawl, and there is none yet.<//>`;
    return html`
      <div class="toolbar">
        <${Choice} label="Pages from" options=${crawls.map((info) => [info.name, info.name])} value=${name} onPick=${setPicked} />
        <${Button} class="primary" busy=${busy} onClick=${() => act(tryIt)}>Try it<//>
        <${Button} onClick=${() => act(apply)}>Sort the whole crawl<//>
      </div>
      ${sample ? html`<${Sample} ...${sample} />` : html`<${Empty}>Trying a tree fetches nothing and changes nothing.<//>`}`;
  }
  return html`<${Card} title="Try it on sample pages">${body()}<//>`;
}

export function TreeEditor({ params }) {
  const [draft, setDraft] = useDraft(`lagotto.tree.${params.crawl ?? ""}`, EMPTY);
  const [problem, setProblem] = useState(null);
  const [act] = useAction(setProblem);
  const saved = useData("/trees");
  const { name, text, rows } = draft;

  function edit(changes) {
    setDraft({ ...draft, ...changes });
    setProblem(null);
  }

  async function load(path, name) {
    const { text } = await request("GET", path);
    edit({ name, text, rows: await parsed(text), opened: name });
  }

  useEffect(() => {
    if (params.crawl && !text) act(() => load(`${crawlPath(params.crawl)}/tree`, `${params.crawl}-categories`));
  }, [params.crawl]);

  async function save() {
    if (name !== draft.opened && saved.data?.includes(name) && !confirm(`Replace ${name}.toml?`)) return;
    await request("PUT", pathOf(name || "?"), { text });
    edit({ opened: name });
    saved.reload();
    toast(`Saved as ${name}.toml. A new crawl can choose it under “What to find”.`);
  }

  const switchTo = (mode) => act(async () => edit({ rows: mode === "outline" ? await parsed(text) : null }));
  const modes = html`
    <${Toggle} label="Edit as" value=${rows ? "outline" : "toml"} options=${[["outline", "Outline"], ["toml", "TOML"]]} onPick=${switchTo} />`;
  const files = [["", "Choose a file"], ...(saved.data ?? []).map((file) => [file, `${file}.toml`])];
  return html`
    <div class="sheet stack">
      <header class="heading">
        <div><h1>Category trees</h1><p class="muted">A tree steers a new crawl, or sorts one that you already have.</p></div>
        ${files.length > 1 && html`
          <${Choice} label="Open" options=${files} value=${draft.opened} onPick=${(file) => file && act(() => load(pathOf(file), file))} />`}
      </header>
      ${problem && problem.field !== "name" && html`<${Notice} tone="bad">${problem.message}<//>`}
      <div class="halves uneven">
        <${Card} title="Categories" note="A slash makes a level. Only the path is needed." actions=${modes}>
          ${rows
            ? html`<${Outline} rows=${rows} onEdit=${(rows) => edit({ rows, text: tomlOf(rows) })} />`
            : html`<textarea class="source" aria-label="Category file" spellcheck=${false} value=${text}
                placeholder=${'[[category]]\npath = "Science/Birds"'} onInput=${(event) => edit({ text: event.target.value })} />`}
          <div class="toolbar foot">
            <${TextField} label="File name" value=${name} onType=${(name) => edit({ name })}
              error=${problem?.field === "name" && problem.message} />
            <${Button} icon="check" onClick=${() => act(save)}>Save<//>
            <${Button} icon="download" onClick=${() => saveText(`${name}.toml`, text)}>Download<//>
          </div>
        <//>
        <${Trial} text=${text} wanted=${params.crawl} onProblem=${setProblem} />
      </div>
    </div>`;
}
