import { useData } from "../lib/data.js";
import { count, lastPart } from "../lib/format.js";
import { change, go, pageLink } from "../lib/route.js";
import { colour, SERIES, seriesName, useTheme } from "../lib/theme.js";
import { html, useEffect, useMemo, useRef, useState } from "../lib/view.js";
import { Button } from "../parts/controls.js";
import { Filter } from "../parts/filters.js";
import { titleOf } from "../parts/pages.js";
import { Empty, Loaded } from "../parts/states.js";
import { nameDots, spread } from "./links-layout.js";

const SIZES = ["40", "80", "150", "300"].map((size) => [size, size]);

/** Each colouring gives a page's group, and the groups that get a colour. */
function byLargest(groupOf) {
  return (pages) => {
    const groups = [...Map.groupBy(pages.filter(groupOf), groupOf)].sort((a, b) => b[1].length - a[1].length);
    return [groupOf, groups.slice(0, SERIES).map(([group], place) => [group, seriesName(place)])];
  };
}

const COLOURINGS = {
  relevance: () => [
    (page) => (page.relevant ? "Relevant" : page.relevance >= 0.25 && "Near the topic"),
    [["Relevant", "accent"], ["Near the topic", "series-3"]],
  ],
  category: byLargest((page) => page.categories[0]?.split("/").slice(0, 2).join(" › ")),
  depth: byLargest((page) => (page.depth ? `${count(page.depth, "link")} from the start` : "Start")),
};

function elementsOf({ pages, edges }) {
  const inLinks = pages.map(() => 0);
  for (const [, target] of edges) inLinks[target] += 1;
  const most = Math.max(1, ...inLinks);
  const node = (page, place) => ({
    data: {
      id: String(place),
      label: titleOf(page).replace(/^(.{24}).{2,}/su, "$1…"),
      size: 9 + 17 * Math.sqrt(inLinks[place] / most),
    },
  });
  return [...pages.map(node), ...edges.map(([from, to]) => ({ data: { source: String(from), target: String(to) } }))];
}

function styleOf(toneOf) {
  const text = { label: "data(label)", color: colour("ink"), "text-outline-color": colour("surface"), "z-index": 2 };
  return [
    ["node", { width: "data(size)", height: "data(size)", "background-color": toneOf, "border-width": 1.5, "border-color": colour("surface") }],
    ["node", { "font-size": 12, "font-family": "system-ui, sans-serif", "text-outline-width": 2, "text-margin-y": -2 }],
    ["edge", { width: 1, "line-color": colour("faint"), opacity: 0.35, "curve-style": "haystack", "haystack-radius": 0 }],
    ["node.named, node.near", text],
    ["edge.near", { "line-color": colour("ink"), opacity: 0.6 }],
    [".far", { opacity: 0.1 }],
  ].map(([selector, style]) => ({ selector, style }));
}

/** The library is large, so only this view loads it. */
function useCytoscape() {
  const [loaded, setLoaded] = useState({});
  useEffect(() => {
    import("../../vendor/cytoscape/cytoscape.esm.min.mjs").then((data) => setLoaded({ data }), (error) => setLoaded({ error }));
  }, []);
  return loaded;
}

function draw(cytoscape, container, graph, onOpen) {
  const map = cytoscape({ container, elements: elementsOf(graph), maxZoom: 3, minZoom: 0.3, layout: { name: "grid" }, style: styleOf(colour("faint")) });
  // The more links there are, the weaker each must pull, or the map is one knot.
  const slack = 32 * Math.max(1, graph.edges.length / graph.pages.length) ** 2;
  map.layout({ name: "cose", animate: false, edgeElasticity: slack, nodeRepulsion: 40_000, idealEdgeLength: 70, numIter: 400, fit: false }).run();
  spread(map);
  nameDots(map);
  map.on("tap", "node", ({ target }) => onOpen(graph.pages[target.id()]));
  map.on("mouseover", "node", ({ target }) => map.elements().difference(target.closedNeighborhood().addClass("near")).addClass("far"));
  map.on("mouseout", "node", () => map.elements().removeClass("near far"));
  return map;
}

function Drawing({ cytoscape, name, graph, colouring }) {
  const [box, map, theme] = [useRef(), useRef(), useTheme()];
  const [groupOf, legend] = useMemo(() => COLOURINGS[colouring](graph.pages), [graph, colouring]);
  useEffect(() => {
    const drawn = (map.current = draw(cytoscape, box.current, graph, (page) => go(pageLink(name, page.url))));
    return () => drawn.destroy();
  }, [graph]);
  useEffect(() => {
    const [tones, other] = [new Map(legend.map(([group, tone]) => [group, colour(tone)])), colour("faint")];
    map.current.style(styleOf((node) => tones.get(groupOf(graph.pages[node.id()])) ?? other));
  }, [legend, theme]);
  const summary = `${count(graph.pages.length, "page")} and ${count(graph.edges.length, "link")}`;
  return html`
    <div class="map" ref=${box} role="img" aria-label="A map of ${summary}. The matrix shows the same links as a table." />
    <ul class="legend">
      ${[...legend, ["Other", "faint"]].map(([group, tone]) => html`
        <li><i class="swatch" style=${{ background: `var(--${tone})` }} />${group}</li>`)}
      <li class="muted keys">${summary}. Larger dots have more links to them.</li>
    </ul>`;
}

export function LinkMap({ crawl, params }) {
  const { focused } = crawl.status;
  const { around, order = "fetched", limit = "80" } = params;
  const graph = useData(`${crawl.path}/graph`, { around, order, limit });
  const library = useCytoscape();
  const sorted = graph.data?.pages.some((page) => page.categories.length);
  const colourings = [focused && ["relevance", "Relevance"], sorted && ["category", "Category"], ["depth", "Depth"]].filter(Boolean);
  const [colouring] = colourings.find(([one]) => one === params.colour) ?? colourings[0];
  const orders = [["fetched", "First fetched"], focused && ["relevance", "Most relevant"], ["rank", "Highest PageRank"]].filter(Boolean);
  return html`
    <div class="toolbar">
      ${around
        ? html`<${Button} icon="cross" onClick=${() => change({ around: null })}>Around ${lastPart(around).slice(0, 30)}<//>`
        : html`<${Filter} label="Pages" name="order" options=${orders} params=${{ order }} />`}
      <${Filter} label="At most" name="limit" options=${SIZES} params=${{ limit }} />
      <${Filter} label="Colour by" name="colour" options=${colourings} params=${{ colour: colouring }} />
    </div>
    <${Loaded} from=${library.data ? graph : library}>
      ${(data) => (data.pages.length
        ? html`<${Drawing} cytoscape=${library.data.default} name=${crawl.name} graph=${data} colouring=${colouring} />`
        : html`<${Empty}>No page has been fetched yet.<//>`)}
    <//>`;
}
