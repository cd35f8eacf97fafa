// A tree as rows of a form, each value as it is typed.
import { html, useEffect, useRef } from "../lib/view.js";
import { Button, TextField } from "../parts/controls.js";

const split = (text, mark) => text.split(mark).map((part) => part.trim()).filter(Boolean);
const quoted = JSON.stringify;
const list = (items) => `[${items.map((item) => quoted(item)).join(", ")}]`;

function synonymTable(text) {
  const entries = split(text, ";").map((entry) => entry.split(/[:=]/));
  return `{ ${entries.map(([word, others = ""]) => `${quoted(word.trim())} = ${list(split(others, ","))}`).join(", ")} }`;
}

/** For each key: its label, an example, how to show its value, and how to write that as TOML. */
const KEYS = {
  path: ["Path", "Science/Birds", String, quoted],
  keywords: ["Keywords", "bird, plumage", (words) => words.join(", "), (text) => list(split(text, ","))],
  description: ["Description", "bird species and bird watching", String, quoted],
  synonyms: [
    "Synonyms",
    "bird: fowl, avian; nest: eyrie",
    (table) => Object.entries(table).map(([word, others]) => `${word}: ${others.join(", ")}`).join("; "),
    synonymTable,
  ],
  examples: ["Example pages", "URLs, with | between them", (urls) => urls.join(" | "), (text) => list(split(text, "|"))],
  confidence: ["Confidence", "from 0 to 1", String, (text) => (Number.isNaN(Number(text)) ? quoted(text) : Number(text))],
};
const [UP_FRONT, FOLDED] = [Object.keys(KEYS).slice(0, 2), Object.keys(KEYS).slice(2)];

export const rowsOf = (categories) => categories.map((category) =>
  Object.fromEntries(Object.entries(KEYS).map(([key, [, , show]]) => [key, show(category[key] ?? "")])));

export function tomlOf(rows) {
  const entries = (row) => Object.entries(KEYS)
    .filter(([key]) => row[key]?.trim())
    .map(([key, [, , , write]]) => `${key} = ${write(row[key].trim())}\n`);
  return rows.map(entries).filter((lines) => lines.length).map((lines) => `[[category]]\n${lines.join("")}`).join("\n");
}

export function Outline({ rows, onEdit }) {
  const listed = useRef();
  const adding = useRef(false);
  useEffect(() => {
    if (adding.current) listed.current.lastElementChild.querySelector("input").focus();
    adding.current = false;
  }, [rows.length]);

  function add() {
    adding.current = true;
    onEdit([...rows, {}]);
  }

  const row = (values, place) => {
    const field = (key) => html`
      <${TextField} label=${KEYS[key][0]} placeholder=${place ? "" : KEYS[key][1]} value=${values[key] ?? ""}
        onType=${(typed) => onEdit(rows.with(place, { ...values, [key]: typed }))} />`;
    const set = FOLDED.filter((key) => values[key]).length;
    return html`
      <li>
        <div class="grow">
          <div class="fields">${UP_FRONT.map(field)}</div>
          <details>
            <summary>Description, synonyms and examples${set > 0 && html`<span class="chip">${set} set</span>`}</summary>
            <div class="fields">${FOLDED.map(field)}</div>
          </details>
        </div>
        <${Button} class="quiet" icon="cross" aria-label="Remove ${values.path || "this category"}"
          onClick=${() => onEdit(rows.toSpliced(place, 1))} />
      </li>`;
  };
  return html`
    <ul class="rows outline" ref=${listed}>${rows.map(row)}</ul>
    <div class="toolbar"><${Button} icon="plus" onClick=${add}>Add a category<//></div>`;
}
