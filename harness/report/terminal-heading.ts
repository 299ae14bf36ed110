import type { TrialResult } from "../model/result.js";
import { plainLine } from "../text/plain-text.js";
import { VERDICT_TONES } from "./content/table.js";
import { lossSummary } from "./content/trial-notes.js";
import type { Paint } from "./terminal-text.js";

export function trialHeading(trial: TrialResult, name: string, paint: Paint): string {
  const verdict = paint(plainLine(trial.verdict.toUpperCase()), VERDICT_TONES[trial.verdict]);
  return [paint(plainLine(name), "heading"), verdict, lossSummary(trial)].join(" · ");
}
