import { keepToken } from "../lib/api.js";
import { html, useState } from "../lib/view.js";
import { Button, submitting } from "../parts/controls.js";
import { Empty } from "../parts/states.js";

export function Locked() {
  const [typed, setTyped] = useState("");
  function unlock() {
    const inLink = URL.canParse(typed) && new URL(typed).searchParams.get("token");
    keepToken((inLink || typed).replace(/[^!-~]/g, ""));
    location.reload();
  }
  const form = html`
    <form class="inline" onSubmit=${submitting(unlock)}>
      <input type="password" aria-label="Link or token" placeholder="Link or token" required
        autocomplete="off" onInput=${(event) => setTyped(event.target.value)} />
      <${Button} type="submit" class="primary">Unlock<//>
    </form>`;
  return html`
    <${Empty} icon="lock" title="This needs the link from your terminal" action=${form}>
      Each time it starts, <code>lagotto serve</code> prints a link with a new token. Open that link, or paste it here.
    <//>`;
}
