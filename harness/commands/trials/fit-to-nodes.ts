import type { Context } from "../../cluster/host/context.js";
import type { NodeImageName } from "../../cluster/images.js";
import { leaveOut, unnamedPoweroffs } from "../../plan/drain-poweroff.js";
import type { Plan } from "../../plan/plan.js";

interface Fitted {
  plan: Plan;
  /** What the cluster's nodes must be made of, if it matters. */
  nodeImage: NodeImageName | undefined;
}

/** Keeps a poweroff after a drain away from nodes made from packages, unless `--disruption` names it. */
export async function fitToNodes(
  plan: Plan,
  { disruption, nodeImage }: { disruption?: string[]; nodeImage?: NodeImageName },
  context: Context,
): Promise<Fitted> {
  const unnamed = unnamedPoweroffs(plan, disruption);
  if (unnamed.length === 0) return { plan, nodeImage };
  const foreseen = nodeImage ?? (await (await import("../../provision/predict.js")).predictNodeImage(context));
  if (foreseen === "packages") return { plan: leaveOut(plan, unnamed), nodeImage };
  // The machine can change before the run has the cluster's lock. Naming the image keeps any other from being used.
  return { plan, nodeImage: "kindest" };
}
