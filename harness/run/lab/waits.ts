import { NotChecked } from "../../claims/claim.js";
import type { Lab } from "../../claims/lab.js";
import { waitFor } from "../../wait.js";

const USUAL_PATIENCE_SECONDS = 120;

export function createUntil(signal: AbortSignal): Lab["until"] {
  return async (what, test, seconds = USUAL_PATIENCE_SECONDS) => {
    if (await waitFor(test, { timeoutMs: seconds * 1000, intervalMs: 250, signal })) return;
    throw new NotChecked(`Waited ${seconds} s in vain for ${what}.`);
  };
}
