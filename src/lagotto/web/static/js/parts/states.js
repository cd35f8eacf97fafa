// What a view shows while it has nothing else: loading, empty and failed.
import { html } from "../lib/view.js";
import { Icon } from "./icon.js";

export const Loading = ({ text = "Loading…" }) =>
  html`<div class="state loading" aria-busy="true"><i class="spinner" /><p>${text}</p></div>`;

export const Empty = ({ icon, title, action, children }) => html`
  <div class="state">
    ${icon && html`<span class="emblem"><${Icon} name=${icon} /></span>`}
    ${title && html`<h2>${title}</h2>`}
    <p>${children}</p>
    ${action}
  </div>`;

export const Notice = ({ tone = "", action, children }) => html`
  <div class="notice ${tone}" role=${tone === "bad" ? "alert" : null}>
    <${Icon} name=${tone ? "alert" : "review"} />
    <p>${children}</p>
    ${action}
  </div>`;

export const Failure = ({ error, retry }) => {
  const again = retry && html`<button type="button" onClick=${retry}>Try again</button>`;
  return html`<${Notice} tone="bad" action=${again}>${error.message}<//>`;
};

/** Shows `children(data)` once `from`, a result of useData, has any. */
export function Loaded({ from, waiting, children }) {
  if (from.error) return html`<${Failure} error=${from.error} retry=${from.reload} />`;
  if (from.data === undefined) return html`<${Loading} text=${waiting} />`;
  return html`<div class="loaded" aria-busy=${from.loading}>${children(from.data)}</div>`;
}
