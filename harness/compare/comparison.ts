/** What `drainlab compare --json` prints. Users' scripts rely on it: add fields, but never rename or remove one. */
export interface Comparison {
  formatVersion: 1;
  exitCode: number;
  /** Only the facts that differ. Null is one that a run does not have. */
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
  /** `same` is a difference that says neither: a setting, or any change in a trial that expects `any`. */
  status: Status;
  text: string;
}

const GRAVEST_FIRST: Status[] = ["worse", "unknown", "better"];

export function gravestOf(items: { status: Status }[]): Status {
  return GRAVEST_FIRST.find((wanted) => items.some(({ status }) => status === wanted)) ?? "same";
}
