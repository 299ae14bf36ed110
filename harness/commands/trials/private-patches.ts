import { basename } from "node:path";
import { patchesOf } from "../../analysis/patch/patches.js";
import type { JudgedRun } from "../../analysis/run.js";
import type { Plan } from "../../plan/plan.js";
import { writePrivately } from "../../report/write.js";
import type { Events } from "../events.js";

/** A patch from the record leaves out what would show a secret. Only the plan still has what the whole patch needs. */
export async function writePrivatePatches(
  { trials }: Pick<Plan, "trials">,
  { result, fixables }: JudgedRun,
  events: Pick<Events, "note">,
): Promise<void> {
  const whole = patchesOf(result, trials, fixables);
  const written = new Set<string>();
  for (const { id, scenario, variant, patch: shared } of result.trials) {
    const patch = whole.get(id);
    if (!patch || patch.text === shared?.text || written.has(patch.file)) continue;
    written.add(patch.file);
    const file = await writePrivately(basename(patch.file), patch.text);
    events.note(`The whole patch for ${scenario}/${variant} may hold a secret, and so is written to ${file}`);
  }
}
