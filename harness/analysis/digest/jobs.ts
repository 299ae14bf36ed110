/** What a client's ledger says of each job. */
import { groupBy } from "../../basics/tally.js";
import type { ClientEntry, Stamped } from "../../record/entries.js";

type JobLine = Stamped<ClientEntry & { type: "job" }>;

export interface Job {
  fate: "done" | "restarted" | "done-twice" | "lost" | "unsettled";
  /** When its first line happened. */
  sinceMs: number;
  /** In the order of time. */
  starts: JobLine[];
  finishes: JobLine[];
}

/** `lines` are those of one repeat. A job needs no `enqueued`, since a worker may have added it. */
export function jobsOf(lines: Stamped<ClientEntry>[]): Job[] {
  const lastMs = lines.findLast(({ type }) => type === "job")?.atMs ?? 0;
  // A line that could not be read may have been a job's end.
  const isSettled =
    lines.some(({ type, atMs }) => type === "settled" && atMs >= lastMs) &&
    !lines.some(({ type }) => type === "bad-line");
  const ofJobs = lines
    .filter((line): line is JobLine => line.type === "job")
    .sort((a, b) => a.happenedMs - b.happenedMs);
  return [...groupBy(ofJobs, ({ job }) => job).values()].map((own): Job => {
    const [starts, finishes] = [
      own.filter((it) => it.event === "started"),
      own.filter((it) => it.event === "finished"),
    ];
    function fate(): Job["fate"] {
      if (finishes.length > 1) return "done-twice";
      if (finishes.length === 1) return starts.length > 1 ? "restarted" : "done";
      return isSettled ? "lost" : "unsettled";
    }
    return { fate: fate(), sinceMs: own[0]?.happenedMs ?? 0, starts, finishes };
  });
}
