import { planVerify, type VerifyRequest } from "../plan/own-service/verify.js";
import { deployAndRun, overridesOf, type RunFlags } from "./run.js";

export interface VerifyFlags extends RunFlags, Omit<VerifyRequest, "manifests" | keyof RunFlags> {
  filename: string[];
}

export async function verify(flags: VerifyFlags, flagsToRepeat: string[]): Promise<number> {
  const plan = await planVerify({ ...overridesOf(flags), manifests: flags.filename });
  return deployAndRun(plan, flags, { name: "verify", sources: [], flags: flagsToRepeat });
}
