export type TrialStep =
  | "deploying"
  | "placing"
  | "warm-up"
  | "baseline"
  | "disruption"
  | "waiting"
  | "restoring"
  | "checking"
  | "checked"
  | "done"
  | "gave up";

/** What a run tells the person who waits for it. Nothing here reaches a verdict. */
export interface Progress {
  /** A line that stays: a step of starting the cluster, a warning, a round that begins. */
  note(message: string): void;
  /** The trials that are live from now on, by id. An empty list ends the live display. */
  showTrials(ids: readonly string[]): void;
  /** `repeat` counts from 1, and is 0 while deploying. "waiting" means that the trial waits for the rest of its round. */
  trialStep(id: string, step: TrialStep, repeat: number, repeats: number): void;
  /** Running totals. Called several times a second. */
  trialCounts(id: string, sent: number, failed: number): void;
}
