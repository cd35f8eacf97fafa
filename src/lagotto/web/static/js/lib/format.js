const LOCALE = "en";
const relative = new Intl.RelativeTimeFormat(LOCALE, { numeric: "auto" });
const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60], ["second", 1]];

export const number = (value, digits = 0) =>
  value.toLocaleString(LOCALE, { maximumFractionDigits: digits });
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share, digits = share > 0 && share < 0.01 ? 2 : 0) =>
  `${number(100 * share, digits)}%`;
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${number(bytes / 1000 ** power, 1)} ${["bytes", "KB", "MB", "GB", "TB"][power]}`;
}

export function duration(seconds) {
  const [unit, length] = UNITS.find(([, length]) => seconds >= 2 * length) ?? UNITS.at(-1);
  return count(Math.round(seconds / length), unit);
}

/** Times come as ISO text or as Unix time. */
const dateOf = (when) => new Date(typeof when === "number" ? when * 1000 : when);

export const moment = (when) =>
  dateOf(when).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export function ago(when) {
  const seconds = (dateOf(when) - Date.now()) / 1000;
  const [unit, length] = UNITS.find(([, length]) => Math.abs(seconds) >= length) ?? UNITS.at(-1);
  return relative.format(Math.round(seconds / length), unit);
}

/** A URL as people read it. What could reorder or hide text stays encoded. */
export function shortUrl(url) {
  const bare = url.replace(/^https?:\/\//, "");
  try {
    return decodeURI(bare).replace(/\p{C}/gu, encodeURIComponent);
  } catch {
    return bare;
  }
}

export const hostOf = (url) => url.split("/")[2] ?? "";
export const lastPart = (url) => shortUrl(url).replace(/\/$/, "").split("/").at(-1);
export const crumbs = (path) => path.replaceAll("/", " › ");
export const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
