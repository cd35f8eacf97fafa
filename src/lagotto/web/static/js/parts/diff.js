import { html } from "../lib/view.js";

const TAGS = { "+": "ins", "-": "del", " ": "span" };

/** The lines of a unified diff, without its heads. */
export function Diff({ lines, most = Infinity }) {
  const body = lines.slice(Math.max(0, lines.findIndex((line) => line.startsWith("@")))).slice(1);
  const line = (text) => (text.startsWith("@") ? html`<hr />` : html`<${TAGS[text[0]] ?? "span"} dir="auto">${text.slice(1)}<//>`);
  return html`<div class="diff">${body.slice(0, most).map(line)}${body.length > most && html`<span>…</span>`}</div>`;
}
