import type { Context } from "../../cluster/host/context.js";
import type { NodeImageName } from "../../cluster/images.js";
import { leaveOut, unnamedPoweroffs } from "../../plan/drain-poweroff.js";
import type { Plan } from "../../plan/plan.js";

/** Keeps a poweroff after a drain away from nodes made from packages, unless `--disruption` names it. */
export async function fitToNodes(
  plan: Plan,
  { disruption, nodeImage }: { disruption?: string[]; nodeImage?: NodeImageName },
  context: Context,
): Promise<{ plan: Plan; nodeImage: NodeImageName | undefined }> {
  const unnamed = unnamedPoweroffs(plan, disruption);
  if (unnamed.length === 0) return { plan, nodeImage };
  const predicted = nodeImage ?? (await (await import("../../provision/predict.js")).predictNodeImage(context));
  if (predicted === "packages") return { plan: leaveOut(plan, unnamed), nodeImage };
  // The machine can change before the run has the cluster's lock. Naming the image keeps any other from being used.
  return { plan, nodeImage: "kindest" };
}
