import { isBuiltIn } from "../../model/kubernetes/objects.js";
import { nameOf, type Inventory } from "../read/inventory.js";

/** For a command that deploys one workload: it cannot offer these as a choice, so it must not seem to have covered them. */
export function untestedNotes({ workloads, unchecked }: Inventory): string[] {
  const names = [...workloads.filter((it) => !isBuiltIn(it) || it.kind === "DeploymentConfig"), ...unchecked].map(
    nameOf,
  );
  if (names.length === 0) return [];
  return [`Not tested (only a Deployment, StatefulSet or DaemonSet can be; watch takes any kind): ${names.join(", ")}`];
}
