import type { OptionsOf } from "../options/commands.js";
import { planVerify } from "../plan/own-service/verify.js";
import type { Events } from "./events.js";
import { deployAndRun, overridesOf, type RunOrPlan } from "./trials/deploy.js";

export async function verify(options: OptionsOf<"verify">, events: Events): Promise<RunOrPlan> {
  const plan = await planVerify({ ...overridesOf(options, events), manifests: options.filename });
  return deployAndRun(plan, options, { name: "verify", sources: [] }, events);
}
