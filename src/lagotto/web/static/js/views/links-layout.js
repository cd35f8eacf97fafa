// After the force layout: fill the frame evenly, and name as many dots as there is room for.
const MARGIN = { x: 48, y: 30 };
const LETTER = 6.6;
const LINE = 16;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Each dot keeps its direction from the middle and its rank in distance, so no knot is left. */
function evenly(points, width, height) {
  const [x, y] = ["x", "y"].map((axis) => median(points.map((point) => point[axis])));
  const distance = (point) => Math.hypot(point.x - x, point.y - y);
  const ranked = points.toSorted((a, b) => distance(a) - distance(b));
  return points.map((point) => {
    const radius = Math.sqrt(ranked.indexOf(point) / points.length);
    const angle = Math.atan2(point.y - y, point.x - x);
    return { x: (radius * Math.cos(angle) * width) / 2, y: (radius * Math.sin(angle) * height) / 2 };
  });
}

function pushApart(points, gap) {
  for (const one of points) {
    for (const other of points) {
      const [dx, dy] = [one.x - other.x, one.y - other.y];
      const distance = Math.hypot(dx, dy);
      if (distance === 0 || distance >= gap) continue;
      one.x += (dx / distance) * (gap - distance) * 0.3;
      one.y += (dy / distance) * (gap - distance) * 0.3;
    }
  }
}

export function spread(map) {
  const nodes = map.nodes();
  const [width, height] = [map.width() - 2 * MARGIN.x, map.height() - 2 * MARGIN.y];
  const points = evenly(nodes.map((node) => node.position()), width, height);
  const gap = Math.min(90, 0.75 * Math.sqrt((width * height) / points.length));
  for (let round = 0; round < 25; round++) pushApart(points, gap);
  nodes.positions((node, place) => points[place]);
  const { w, h } = nodes.boundingBox();
  map.zoom(Math.min(1, (width + MARGIN.x) / w, (height + MARGIN.y / 2) / h)).center();
}

const overlap = (a, b) => Math.abs(a.x - b.x) < (a.w + b.w) / 2 && Math.abs(a.y - b.y) < (a.h + b.h) / 2;

/** The largest dots are named first. A name may cover no other name and no dot. */
export function nameDots(map) {
  const nodes = map.nodes().toArray().toSorted((a, b) => b.data("size") - a.data("size"));
  const taken = nodes.map((node) => ({ ...node.position(), w: node.data("size"), h: node.data("size") }));
  for (const node of nodes) {
    const { x, y } = node.position();
    const name = { x, y: y - (node.data("size") + LINE) / 2 - 1, w: LETTER * (node.data("label").length + 1), h: LINE };
    if (taken.some((other) => overlap(name, other))) continue;
    taken.push(name);
    node.addClass("named");
  }
}
