/** The ways to stop pods. A disruption is one of them, or a chain such as `drain+poweroff`. */
export const STEPS = [
  "rollout",
  "delete",
  "force-delete",
  "scale-in",
  "drain",
  "poweroff",
  "power-cut",
  "gateway-restart",
] as const;
/** These need two versions of the manifests, so only `verify --from` has them. They join no other chain. */
export const UPGRADES = ["upgrade", "upgrade+rollback"] as const;
export type VersionStep = "upgrade" | "rollback";
/** `command` is whatever the user does under `watch`. */
export type Step = (typeof STEPS)[number] | VersionStep | "command";

export type DisruptionName = Step | `${Step}+${string}`;

export function stepsOf(disruption: DisruptionName): Step[] {
  return disruption.split("+") as Step[];
}

export const changesVersion = (step: string): step is VersionStep => step === "upgrade" || step === "rollback";

export const isUpgrade = (disruption: DisruptionName): boolean => stepsOf(disruption).includes("upgrade");

/** This step stops the pods of the trial's gateway, and none of the workload's. */
export const restartsGateway = (disruption: DisruptionName): boolean => stepsOf(disruption).includes("gateway-restart");

/** These steps leave the node off, while the objects of its pods stay in the API. */
export function stopsNode(step: Step): step is "poweroff" | "power-cut" {
  return step === "poweroff" || step === "power-cut";
}

/** `drain+poweroff`, with any other steps before or between the two. */
export function drainsThenPowersOff(disruption: DisruptionName): boolean {
  const steps = stepsOf(disruption);
  return steps.includes("drain") && steps.lastIndexOf("poweroff") > steps.indexOf("drain");
}

export function needsVictimNode(disruption: DisruptionName): boolean {
  return stepsOf(disruption).some((step) => step === "drain" || stopsNode(step));
}
