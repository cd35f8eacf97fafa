import { number } from "../lib/format.js";
import { colour, useTheme } from "../lib/theme.js";
import { html, useEffect, useRef } from "../lib/view.js";

const HEIGHT = 190;
const FONT = "12px system-ui, sans-serif";
const whole = (values) => values.map((value) => (Number.isInteger(value) ? number(value) : ""));

function optionsOf({ x, series, format, most }, width) {
  const axis = { stroke: colour("muted"), font: FONT, ticks: { show: false } };
  const line = ({ label, tone, dash }) => ({
    label,
    dash,
    width: 2,
    stroke: colour(tone),
    fill: dash ? null : colour(tone).replace("rgb", "rgba").replace(")", ", 0.1)"),
    points: { show: false },
    value: (plot, value, index) => format(value ?? plot.data[index].at(-1) ?? 0),
  });
  const top = (plot, low, high) => [0, Math.min(most ?? Infinity, high * 1.15 || 1)];
  return {
    width,
    height: HEIGHT,
    padding: [8, 28, 0, 0],
    cursor: { y: false, drag: { x: false } },
    scales: { x: { time: false }, y: { range: top } },
    axes: [
      { ...axis, size: 26, space: 64, grid: { show: false }, values: (plot, values) => whole(values) },
      {
        ...axis,
        size: 52,
        space: 36,
        grid: { stroke: colour("line"), width: 1 },
        values: (plot, values) => values.map((value) => format(value)),
      },
    ],
    series: [
      { label: x, value: (plot, value) => number(value ?? plot.data[0].at(-1) ?? 0) },
      ...series.map(line),
    ],
  };
}

/** A line chart. `data` holds the x values and then those of each series. */
export function Chart({ data, label, ...shape }) {
  const box = useRef();
  const plot = useRef();
  const theme = useTheme();
  useEffect(() => {
    const element = box.current;
    const made = (plot.current = new uPlot(optionsOf(shape, element.clientWidth), data, element));
    const sizes = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height: HEIGHT }));
    sizes.observe(element);
    return () => {
      sizes.disconnect();
      made.destroy();
    };
  }, [theme]);
  useEffect(() => plot.current.setData(data), [data]);
  return html`<div class="chart" ref=${box} role="img" aria-label=${label} />`;
}
