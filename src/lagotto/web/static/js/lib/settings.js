// A form holds each setting as it is typed. The API takes lists, numbers and nulls.
import { lines, sentence, size } from "./format.js";

const LABELS = {
  seeds: "Start pages",
  like: "Example pages",
  unlike: "Counter-examples",
  target_type: "File types",
  categories: "Category tree",
  allow: "Only these URLs",
  deny: "Never these URLs",
  map: "Local copies",
  max_pages: "Page limit",
  max_time: "Time limit",
  max_bytes: "Download limit",
  max_finds: "Stop after finds",
  max_per_host: "Pages from one host",
  per_host: "Requests per host",
  per_ip: "Requests per IP address",
  ca_file: "Certificate file",
  auth: "User and password",
  min_relevance: "Relevant from",
  min_score: "Lowest link score",
  max_depth: "Links deep",
  max_path_depth: "Folders deep",
  allow_private: "Private addresses",
  allow_network: "Only these networks",
  deny_network: "Never these networks",
  keep_param: "Parameters to keep",
  drop_param: "Parameters to drop",
  not_trap: "Never a trap",
  concurrency: "Requests in all",
};
/** In place of the command line's names for kinds of values. */
const EXAMPLES = {
  TIME: "such as 10m",
  SIZE: "such as 50MB",
  TYPES: "such as pdf, mp3",
  PATTERN: "such as */archive/*",
  REGEX: "a regular expression",
  CIDR: "such as 192.0.2.0/24",
  SECRET: "env:VARIABLE",
  "URL|FILE": "an address or a file",
  "NAME=SECRET": "NAME=env:VARIABLE",
};
const BEFORE_ADDRESS = /[,;]?[ \t]+(?=(?:https?|ftp):\/\/)/g;
const NUMERIC = /^\d{1,15}(\.\d+)?$/;
const NUMBERS = ["N", "0..1", "SECONDS", "SIZE", "TIME"];

export const SEEDS = {
  name: "seeds",
  metavar: "https://example.org/",
  help: "Web addresses, or folders inside the served one. One on each line.",
  choices: [],
  default: [],
};

export const labelOf = (name) =>
  LABELS[name] ?? sentence(name.replaceAll("_", " ").replace("url", "URL"));

export function placeholderOf({ default: value, metavar }) {
  if (typeof value === "number") return metavar === "SIZE" ? size(value) : String(value);
  return EXAMPLES[metavar] ?? (/^[A-Z|_]+$/.test(metavar) ? "" : metavar);
}

export function toForm(settings) {
  const typed = (value) => (typeof value === "boolean" ? value : [value].flat().join("\n"));
  return Object.fromEntries(Object.entries(settings).map(([name, value]) => [name, typed(value)]));
}

/** Null stands for the default. */
function valueOf(setting, typed) {
  if (typeof typed === "boolean") return typed || null;
  if (!typed?.trim()) return null;
  if (Array.isArray(setting.default)) return lines(typed.replace(BEFORE_ADDRESS, "\n"));
  return NUMBERS.includes(setting.metavar) && NUMERIC.test(typed) ? Number(typed) : typed.trim();
}

/** The settings in which `form` differs from `before`. */
export function fromForm(declared, form, before = {}) {
  const differing = declared.filter(({ name }) => (form[name] || "") !== (before[name] || ""));
  return Object.fromEntries(differing.map((one) => [one.name, valueOf(one, form[one.name])]));
}

/** Messages name the command line's flags, and a form has labels instead. */
export function inFormWords(message) {
  const label = (flag, name) => `“${labelOf(name.replaceAll("-", "_"))}”`;
  const flags = /(?<!server with |\S)--([a-z][a-z-]+)/g;
  return message.replace(/^--[a-z-]+: (.*)/s, (all, rest) => sentence(rest)).replace(flags, label);
}

export function freeName(stem, taken) {
  let name = stem;
  for (let number = 2; taken.includes(name); number++) name = `${stem}-${number}`;
  return name;
}
