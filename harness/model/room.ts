/** What the pods of a round take from a machine that all nodes share. docs/cluster.md says how these were measured. */

export interface Room {
  /** Linux gives each user 128 by default, and every node's root is one user. */
  inotifyInstances: number;
  memoryMib: number;
}

/** The most that runs at one time. */
export interface Footprint {
  /** Each pod's sandbox counts as one more. */
  containers: number;
  followedLogs: number;
}

const MIB_PER_CONTAINER = 24;

export const sumOfFootprints = (parts: Footprint[]): Footprint => ({
  containers: parts.reduce((sum, { containers }) => sum + containers, 0),
  followedLogs: parts.reduce((sum, { followedLogs }) => sum + followedLogs, 0),
});

/** The probe's pod, with its nginx and any k6, and a pod for each control. */
export const besideTrials = (controls: number, probes = 1, usesK6 = false): Footprint => ({
  containers: probes * (usesK6 ? 4 : 3) + controls * 2,
  followedLogs: 0,
});

/** The kubelet takes an instance to follow a log. On cgroup v2, containerd takes one to watch a container's memory. */
export function roomFor({ containers, followedLogs }: Footprint, hasCgroupV2: boolean): Room {
  return { inotifyInstances: followedLogs + (hasCgroupV2 ? containers : 0), memoryMib: containers * MIB_PER_CONTAINER };
}

/** A rollout of a sample app's two replicas, in which both old pods still run when both new ones do. */
export const USUAL_TRIAL: Footprint = { containers: 8, followedLogs: 2 };

/** The values are those that kind advises. drainlab changes no limit itself. */
export const RAISE_INSTANCES = "Where the engine runs, raise the limit: sudo sysctl fs.inotify.max_user_instances=512";
export const RAISE_WATCHES = "Where the engine runs, raise the limit: sudo sysctl fs.inotify.max_user_watches=524288";
export const FREE_MEMORY = "Close other programs, or give the engine's virtual machine more memory.";
