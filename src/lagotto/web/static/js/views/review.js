// Marking pages, the judge's least certain first, with the frontier beside them.
import { useAction, useData } from "../lib/data.js";
import { number, percent } from "../lib/format.js";
import { useKeys } from "../lib/keys.js";
import { link } from "../lib/route.js";
import { html, useState } from "../lib/view.js";
import { Button, Card } from "../parts/controls.js";
import { Frontier } from "../parts/frontier.js";
import { labelKeys, PageName, sendLabel, Verdict } from "../parts/pages.js";
import { Empty, Loaded } from "../parts/states.js";

function Question({ crawl, page, busy, answer, skip }) {
  useKeys({ y: () => answer(true), n: () => answer(false), s: skip });
  return html`
    <div class="question stack" aria-busy=${busy}>
      <div class="stack" aria-live="polite">
        <${PageName} name=${crawl.name} page=${page} />
        <p class="excerpt" dir="auto">${page.excerpt || "This page has no text."}</p>
        <p class="muted">Lagotto gives it ${percent(page.relevance, 0)}, so it counts as ${page.relevant ? "relevant" : "not relevant"} for now.</p>
      </div>
      <div class="inline">
        <${Button} class="primary large" icon="check" onClick=${() => answer(true)}>Relevant<kbd>Y</kbd><//>
        <${Button} class="large" icon="cross" onClick=${() => answer(false)}>Not relevant<kbd>N</kbd><//>
        <${Button} class="quiet large" onClick=${skip}>Skip<kbd>S</kbd><//>
      </div>
    </div>`;
}

const Marked = ({ crawl, page }) => html`
  <li onKeyDown=${labelKeys}><${PageName} name=${crawl.name} page=${page} /><${Verdict} crawl=${crawl} page=${page} /></li>`;

function Reviewing({ crawl }) {
  const { name, status } = crawl;
  const [marked, setMarked] = useState([]);
  const [skipped, setSkipped] = useState(0);
  const [before, setBefore] = useState(null);
  const [act, busy] = useAction();
  // Read again only after an answer: the page must not change under the reader's eyes.
  const query = { order: "uncertain", limit: 1, offset: skipped, excerpts: true };
  const [asked, setAsked] = useState(0);
  const doubtful = useData(`${crawl.path}/pages`, query, { version: asked });

  function question({ items: [page] }) {
    if (!page) {
      const again = html`<${Button} onClick=${() => { setSkipped(0); setAsked(asked + 1); }}>Look again<//>`;
      return html`<${Empty} icon="review" title="Nothing to review" action=${again}>You have seen every page so far.<//>`;
    }
    const waiting = busy || doubtful.loading || marked.some(({ url }) => url === page.url);
    async function label(relevant) {
      await sendLabel(crawl, page.url, relevant);
      setBefore(status);
      setMarked([{ ...page, label: relevant }, ...marked]);
      setAsked(asked + 1);
    }
    return html`<${Question} crawl=${crawl} page=${page} busy=${waiting}
      answer=${(relevant) => waiting || act(() => label(relevant))}
      skip=${() => waiting || setSkipped(skipped + 1)} />`;
  }

  const effect = before && `Relevant pages: ${number(before.finds)} before your last mark, ${number(status.finds)} now.`;
  return html`
    <div class="halves uneven">
      <div class="stack">
        <${Card} title="Is this what you want?" note="Lagotto is least sure of this page, so your answer teaches it most.">
          <${Loaded} from=${doubtful}>${question}<//>
        <//>
        ${marked.length > 0 && html`
          <${Card} title="Your marks" note=${effect}>
            <ul class="rows">${marked.slice(0, 5).map((page) => html`<${Marked} key=${page.url} crawl=${crawl} page=${page} />`)}</ul>
          <//>`}
      </div>
      <${Card} title="Up next" note=${before ? "Arrows show what moved after your last mark." : "The best links waiting. Your marks reorder them."}>
        <${Frontier} name=${name} links=${status.next} before=${before?.next} most=${10} />
      <//>
    </div>`;
}

export function Review({ crawl }) {
  if (crawl.status.focused) return html`<${Reviewing} crawl=${crawl} />`;
  const copy = html`<a class="button" href=${link(["new"], { copy: crawl.name })}>Copy it, and add a topic</a>`;
  return html`
    <div class="card">
      <${Empty} icon="review" title="There is nothing to judge" action=${copy}>
        This crawl collects every page. Marks teach a crawl that is looking for something.
      <//>
    </div>`;
}
