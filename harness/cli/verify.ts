import { EXIT } from "../errors.js";
import { renderJson } from "../report/json.js";
import { dryRunOf, renderDryRun } from "../report/plan.js";
import { planVerify, type VerifyWish } from "../scenario/verify.js";
import { deployAndRun, overridesOf, type RunFlags } from "./run.js";

export interface VerifyFlags extends RunFlags, Omit<VerifyWish, "manifests" | keyof RunFlags> {
  filename: string[];
  dryRun?: boolean;
}

export async function verify(flags: VerifyFlags, flagsToRepeat: string[]): Promise<number> {
  const plan = await planVerify({ ...overridesOf(flags), manifests: flags.filename });
  if (!flags.dryRun) return deployAndRun(plan, flags, { name: "verify", sources: [], flags: flagsToRepeat });
  process.stdout.write(flags.json ? renderJson(dryRunOf(plan)) : renderDryRun(plan));
  return EXIT.expected;
}
