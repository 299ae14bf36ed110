import {
  besideTrials,
  FREE_MEMORY,
  RAISE_INSTANCES,
  roomFor,
  sumOfFootprints,
  USUAL_TRIAL,
  type Room,
} from "../../model/room.js";
import { counted } from "../../text/quantities.js";
import type { Check } from "./check.js";

export interface Shape {
  workers: number;
  hasCgroupV2: boolean;
}

/** The matrix's largest round. */
const TRIALS_OF_A_FULL_ROUND = 11;

/** What a cluster takes with no run on it. docs/cluster.md has the measurement. */
export function roomOfIdleCluster({ workers, hasCgroupV2 }: Shape, hasRootControlPlane: boolean): Room {
  const nodes = workers + 1;
  // Each node has kube-proxy and kindnet. The control plane has four pods, DNS and the volume provisioner.
  const pods = nodes * 2 + 6;
  const containers = nodes + pods * 2;
  return {
    inotifyInstances: nodes * 13 + (hasCgroupV2 ? containers : 0) + (hasRootControlPlane ? 13 : 0),
    memoryMib: 700 + nodes * 150,
  };
}

const WORDS = {
  memoryMib: {
    name: "memory",
    amount: (mib: number) => `${(mib / 1024).toFixed(1)} GiB`,
    state: "available",
    fix: FREE_MEMORY,
  },
  inotifyInstances: {
    name: "inotify",
    amount: (count: number) => counted(count, "instance"),
    state: "free",
    fix: RAISE_INSTANCES,
  },
};

/** Compares what is free with what a round needs, on top of `idle` if the cluster is still to be made. */
export function checkRoom(free: Partial<Room>, shape: Shape, idle?: Room): Check[] {
  return (["memoryMib", "inotifyInstances"] as const).flatMap((key): Check | [] => {
    const [has, { name, amount, state, fix }] = [free[key], WORDS[key]];
    if (has === undefined) return [];
    const needs = (trials: number): number => {
      const round = sumOfFootprints([
        besideTrials(shape.workers),
        ...Array<typeof USUAL_TRIAL>(trials).fill(USUAL_TRIAL),
      ]);
      return (idle?.[key] ?? 0) + roomFor(round, shape.hasCgroupV2)[key];
    };
    let trials = 0;
    while (trials < TRIALS_OF_A_FULL_ROUND && needs(trials + 1) <= has) trials++;

    const found = has === Infinity ? "enough for any round" : `${amount(has)} ${state}`;
    const what = idle ? "a cluster and one trial need" : "one trial needs";
    if (trials === 0) return { name, status: "lacking", found: `${found}; ${what} ${amount(needs(1))}`, fix };
    if (trials === TRIALS_OF_A_FULL_ROUND) return { name, status: "ok", found };
    const slower = `enough for ${counted(trials, "trial")} at a time and not ${TRIALS_OF_A_FULL_ROUND}, so long runs take longer`;
    return { name, status: "low", found: `${found}, ${slower}`, fix };
  });
}
