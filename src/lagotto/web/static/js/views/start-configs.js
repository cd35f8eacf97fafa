// Saving, loading, copying and downloading the form as the command line's TOML.
import { request, saveText } from "../lib/api.js";
import { useAction, useData } from "../lib/data.js";
import { html, useRef } from "../lib/view.js";
import { Button, Card } from "../parts/controls.js";
import { toast } from "../parts/toasts.js";

const pathOf = (name) => `/configs/${encodeURIComponent(name)}`;

export function Configurations({ name, values, onLoad, onClear, onProblem }) {
  const saved = useData("/configs");
  const picker = useRef();
  const [act] = useAction();
  const [actOnForm] = useAction(onProblem);
  const body = { settings: { ...values, out: name } };
  const toml = async () => (await request("POST", "/toml/format", body)).text;

  async function save() {
    if (saved.data?.includes(name) && !confirm(`Replace ${name}.toml?`)) return;
    await request("PUT", pathOf(name), body);
    saved.reload();
    toast(`Saved as ${name}.toml.`);
  }

  async function copy() {
    const text = await toml();
    if (!navigator.clipboard) return toast("This browser allows no copying here. Download it instead.", "bad");
    await navigator.clipboard.writeText(text);
    toast("Copied as TOML.");
  }

  async function load(filename, reading) {
    onLoad(await reading);
    scrollTo(0, 0);
    toast(`Loaded ${filename}.`);
  }

  function upload({ target }) {
    const [file] = target.files;
    act(() => load(file.name, request("POST", "/toml/parse", file)).finally(() => (target.value = "")));
  }

  async function remove(config) {
    if (!confirm(`Delete ${config}.toml?`)) return;
    await request("DELETE", pathOf(config));
    saved.reload();
  }

  const row = (config) => html`
    <li key=${config}>
      <span class="clip grow">${config}.toml</span>
      <${Button} aria-label="Load ${config}"
        onClick=${() => act(() => load(`${config}.toml`, request("GET", pathOf(config))))}>Load<//>
      <${Button} class="quiet" icon="cross" aria-label="Delete ${config}" onClick=${() => act(() => remove(config))} />
    </li>`;
  return html`
    <${Card} title="Configurations" note=${html`The same files as <code>lagotto crawl --config</code> takes.`}>
      <div class="toolbar">
        <${Button} icon="check" onClick=${() => actOnForm(save)}>Save<//>
        <${Button} icon="copy" onClick=${() => actOnForm(copy)}>Copy<//>
        <${Button} icon="download" onClick=${() => actOnForm(async () => saveText(`${name}.toml`, await toml()))}>Download<//>
        <${Button} icon="upload" onClick=${() => picker.current.click()}>Open a file<//>
        <input type="file" accept=".toml" hidden ref=${picker} onChange=${upload} />
        <${Button} class="quiet" onClick=${onClear}>Clear the form<//>
      </div>
      <ul class="rows">${saved.data?.map(row)}</ul>
    <//>`;
}
