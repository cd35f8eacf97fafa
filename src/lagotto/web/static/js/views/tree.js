// The editor for category trees. The TOML text is what is kept, and the outline is a view of it.
import { crawlPath, request, saveText } from "../lib/api.js";
import { useAction, useData, useDraft, useFilling } from "../lib/data.js";
import { go, link } from "../lib/route.js";
import { html, useState } from "../lib/view.js";
import { Button, Card, Choice, TextField, Toggle } from "../parts/controls.js";
import { Loading, Notice } from "../parts/states.js";
import { toast } from "../parts/toasts.js";
import { Outline, rowsOf, tomlOf } from "./tree-outline.js";
import { Trial } from "./tree-trial.js";

const EMPTY = { name: "categories", text: "", rows: [{}] };
const pathOf = (name) => `/trees/${encodeURIComponent(name)}`;
const parsed = async (text) => (text.trim() ? rowsOf(await request("POST", "/toml/tree", { text })) : [{}]);

/** Each crawl has a draft of its own. */
export const TreeEditor = (props) => html`<${Editor} key=${props.params.crawl ?? ""} ...${props} />`;

function Editor({ about, params }) {
  const [draft, amend] = useDraft(`lagotto.tree.${params.crawl ?? ""}`, EMPTY);
  const [problem, setProblem] = useState(null);
  const [act] = useAction(setProblem);
  const saved = useData("/trees");
  const { name, text, rows } = draft;

  function edit(changes) {
    amend(changes);
    setProblem(null);
  }

  async function load(path, name) {
    const { text } = await request("GET", path);
    edit({ name, text, rows: await parsed(text), opened: name });
  }

  const [source] = useState(text ? null : params.crawl);
  const filling = useFilling(source, () => load(`${crawlPath(source)}/tree`, `${source}-categories`), setProblem);
  if (filling) return html`<div class="sheet"><${Loading} /></div>`;

  async function save() {
    if (name !== draft.opened && saved.data?.includes(name) && !confirm(`Replace ${name}.toml?`)) return false;
    await request("PUT", pathOf(name || "?"), { text });
    edit({ opened: name });
    saved.reload();
    toast(`Saved as ${name}.toml.`);
    return true;
  }

  async function steerByIt() {
    if (await save()) go(link(["new"], { tree: name }));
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
            ${!about.single && html`<${Button} icon="play" onClick=${() => act(steerByIt)}>Use in a new crawl<//>`}
          </div>
        <//>
        <${Trial} text=${text} wanted=${params.crawl} single=${about.single} onProblem=${setProblem} />
      </div>
    </div>`;
}
