// What a crawl's state is called, and why it ended.
const ENDINGS = {
  exhausted: "There was nothing left to fetch.",
  focus: "No promising link was left.",
  seeds: "No start page could be fetched.",
  max_pages: "It reached its page limit.",
  max_time: "It reached its time limit.",
  max_bytes: "It reached its download limit.",
  max_finds: "It found as many as you asked for.",
  give_up_after: "Too many pages in a row were not relevant.",
  imported: "Its pages came from a web archive.",
  stopped: "It was stopped.",
  interrupted: "It was interrupted, and nothing was lost.",
};

/** A crawl that has ended also counts as running while it takes in a mark. */
export const isLive = (status) => (status.state === "running" || status.state === "paused") && !status.ended;
export const isActive = (job) => job.state === "starting" || job.state === "running";
const isIncomplete = (status) => status.ended === "exhausted" && status.left.length > 0;
export const endingOf = (status) =>
  (isIncomplete(status) ? "It fetched all that it could, and some is left." : ENDINGS[status.ended ?? "interrupted"] ?? "");

/** The word for a crawl's state, and its tone. */
export function stateOf({ status, jobs }) {
  if (!status) return ["Unreadable", "bad"];
  if (status.state === "paused") return ["Paused", "warn"];
  if (jobs.some((job) => job.task === "refresh" && isActive(job))) return ["Refreshing", "live"];
  if (isLive(status)) return ["Running", "live"];
  if ((status.ended ?? "interrupted") === "interrupted") return ["Interrupted", "warn"];
  if (status.ended === "seeds") return ["Failed", "bad"];
  if (isIncomplete(status)) return ["Incomplete", "warn"];
  return [status.ended === "stopped" ? "Stopped" : "Finished", ""];
}

/** What a crawl looks for, in a line. */
export function aimOf({ settings }) {
  if (settings.topic) return `Looking for ${settings.topic}`;
  if (settings.target_type) return `Hunting ${settings.target_type.join(", ")} files`;
  if (settings.like) return "Looking for pages like the examples";
  if (settings.categories) return "Filling a category tree";
  const pattern = settings.target_url ?? settings.target_text;
  return pattern ? `Hunting ${pattern}` : "Collecting every page";
}
