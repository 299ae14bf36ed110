/** What `drainlab compare --json` prints. A program that follows docs/reports.md must keep working. */
export interface Comparison {
  formatVersion: 1;
  exitCode: number;
  /** Only the facts that differ. A value is null if that run does not have the fact. */
  cluster: { fact: string; old: string | null; new: string | null }[];
  trials: Compared[];
  claims: Compared[];
}

/** `unknown`: it is missing or inconclusive in one of the runs. */
export type Status = "worse" | "better" | "same" | "unknown";

export interface Compared {
  id: string;
  status: Status;
  changes: Change[];
}

export interface Change {
  what:
    "presence" | "evidence" | "verdict" | "answer" | "lost" | "cause" | "route-lag" | "slack" | "finding" | "setting";
  /** `same` marks a change that is neither better nor worse: a setting, or anything in a trial that expects `any`. */
  status: Status;
  text: string;
}

const WORST_FIRST: Status[] = ["worse", "unknown", "better"];

export function worstStatusOf(items: { status: Status }[]): Status {
  return WORST_FIRST.find((wanted) => items.some(({ status }) => status === wanted)) ?? "same";
}
