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

/** What a run shows to the person who waits for it. None of it affects a verdict. */
export interface Progress {
  /** Prints a permanent line, such as a warning or the start of a round. */
  note(message: string): void;
  /** Sets the ids of the trials that the live display shows. An empty list ends the display. */
  showTrials(ids: readonly string[]): void;
  /** `repeat` counts from 1, and is 0 while deploying. A "waiting" trial waits for the rest of its round. */
  trialStep(id: string, step: TrialStep, repeat: number, repeats: number): void;
  /** Updates the running totals. It is called several times a second. */
  trialCounts(id: string, sent: number, failed: number): void;
}
