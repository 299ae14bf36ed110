import type { OptionsOf } from "../options/commands.js";
import { planRun } from "../plan/plan.js";
import type { Events } from "./events.js";
import { deployAndRun, overridesOf, type RunOrPlan } from "./trials/deploy.js";

export async function run(sources: string[], options: OptionsOf<"run">, events: Events): Promise<RunOrPlan> {
  const plan = await planRun(sources, overridesOf(options, events));
  return deployAndRun(plan, options, { sources }, events);
}
