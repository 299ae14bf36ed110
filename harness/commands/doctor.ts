import { drainlabHome } from "../cluster/host/context.js";
import type { OptionsOf } from "../options/commands.js";
import { diagnose } from "../provision/doctor.js";

export interface Diagnosis {
  ready: boolean;
  checks: Awaited<ReturnType<typeof diagnose>>;
}

export async function doctor({ nodeImage }: OptionsOf<"doctor">): Promise<Diagnosis> {
  const checks = await diagnose(nodeImage, drainlabHome());
  return { ready: checks.every(({ status }) => status !== "lacking"), checks };
}
