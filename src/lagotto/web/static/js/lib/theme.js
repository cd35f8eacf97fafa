import { useEffect, useState } from "./view.js";

const THEME = "lagotto.theme";
const system = matchMedia("(prefers-color-scheme: dark)");

const currentTheme = () => localStorage.getItem(THEME) ?? (system.matches ? "dark" : "light");

export function applyTheme() {
  document.documentElement.dataset.theme = currentTheme();
  dispatchEvent(new Event("themechange"));
}

/** Choosing the system's own theme goes back to following the system. */
export function toggleTheme() {
  const dark = currentTheme() !== "dark";
  if (dark === system.matches) localStorage.removeItem(THEME);
  else localStorage.setItem(THEME, dark ? "dark" : "light");
  applyTheme();
}

system.addEventListener("change", applyTheme);

/** For drawings on a canvas, which must be made again when the theme changes. */
export function useTheme() {
  const [theme, setTheme] = useState(currentTheme);
  useEffect(() => {
    const follow = () => setTheme(currentTheme());
    addEventListener("themechange", follow);
    return () => removeEventListener("themechange", follow);
  }, []);
  return theme;
}

/** A colour from base.css, such as `accent`, as `rgb(r, g, b)`. */
export function colour(name) {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(--${name})`;
  const value = getComputedStyle(probe).color;
  probe.remove();
  return value;
}

export const SERIES = 8;
export const seriesName = (index) => `series-${(index % SERIES) + 1}`;
