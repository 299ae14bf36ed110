/** Whether a workload's pods can run side by side. If they cannot, the advice to add a replica does harm. */
import { imageOf } from "../../model/kubernetes/image-name.js";
import { runsDataStore } from "../pick/data-stores.js";
import { areTogether, type Inventory, type Workload } from "../read/inventory.js";
import type { Container } from "../read/shapes.js";
import { replicasOf } from "../relations.js";

/** Dex keeps the logins under way in its memory, unless it is given a database. */
const keepsSessions = ({ image }: Container): boolean => /(^|\/)dex$/.test(imageOf(image).name);

/** Two copies of a controller both act on the cluster, unless they elect a leader. One for ingress also serves. */
function isLoneController({ name, pod }: Workload): boolean {
  const words = pod.spec.containers.flatMap(({ command, args }) => [...(command ?? []), ...(args ?? [])]);
  const elects = words.some((word) => /\belect/.test(word) && !word.endsWith("=false"));
  return /(^|-)(controller|controller-manager|operator)$/.test(name) && !/ingress|gateway/.test(name) && !elects;
}

interface ClaimUse {
  /** The index in the pod's volumes. */
  index: number;
  name: string;
  /** The access modes. Empty if the input does not give them. */
  modes: string[];
}

export function claimsOf(workload: Workload, { claims }: Inventory): ClaimUse[] {
  return (workload.pod.spec.volumes ?? []).flatMap(({ persistentVolumeClaim }, index) => {
    if (!persistentVolumeClaim) return [];
    const name = persistentVolumeClaim.claimName;
    const claim = claims.find((other) => other.name === name && areTogether(other, workload));
    return { index, name, modes: claim?.spec.accessModes ?? [] };
  });
}

export const isForOneNode = ({ modes }: ClaimUse): boolean =>
  modes.length > 0 && modes.every((mode) => mode.startsWith("ReadWriteOnce"));

/** True if a second pod would be an unrelated server, or would wait for ever for the first pod's volume. */
export function mustRunAlone(workload: Workload, inventory: Inventory): boolean {
  const claims = claimsOf(workload, inventory);
  if (workload.kind !== "StatefulSet" && workload.kind !== "DaemonSet" && claims.some(isForOneNode)) return true;
  // A user who already runs several replicas has made them share or replicate their data.
  if (workload.kind === "DaemonSet" || (replicasOf(workload, inventory)?.least ?? 1) > 1) return false;
  return (
    claims.some((claim) => claim.modes.length === 0 || isForOneNode(claim)) ||
    (workload.spec.volumeClaimTemplates ?? []).length > 0 ||
    workload.pod.spec.containers.some((container) => runsDataStore(container) || keepsSessions(container)) ||
    isLoneController(workload)
  );
}
