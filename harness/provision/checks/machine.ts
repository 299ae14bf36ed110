import { freemem, release } from "node:os";
import { EnvironmentError } from "../../basics/errors.js";
import { KUBERNETES_VERSION } from "../../cluster/versions.js";
import type { ClusterSpec } from "../../model/cluster-spec.js";
import type { EngineChoice } from "../engine/choose.js";
import { hasCgroupV1 } from "../host/cgroup.js";
import { hasRootControlPlane, workerCountOf } from "../kind-config.js";
import type { Check } from "./check.js";
import { checkDisks } from "./disk.js";
import { checkWatches, freeInstances } from "./inotify.js";
import { checkRoom, roomOfIdleCluster } from "./room.js";
import { checkRootless } from "./rootless.js";

const MIB = 2 ** 20;
const HEADINGS: Record<string, string> = {
  inotify: "Not enough inotify instances",
  cgroups: "The engine lacks cgroup delegation",
};

/** What a new cluster needs of this machine, or of the engine's virtual one. It changes nothing. */
export async function checkMachine(choice: EngineChoice, spec: ClusterSpec, home: string): Promise<Check[]> {
  const { running, nodeImage } = choice;
  // Docker Desktop has a virtual machine on Linux too, and this machine's limits say nothing about that one's.
  const sharesHost = process.platform === "linux" && (!running || running.kernel === release());
  const bytes = Math.min(sharesHost ? freemem() : Infinity, running?.memoryBytes || Infinity);
  const free = {
    memoryMib: bytes === Infinity ? undefined : bytes / MIB,
    inotifyInstances: sharesHost ? freeInstances(running?.isRootless ?? false) : undefined,
  };
  const shape = {
    workers: workerCountOf(spec),
    hasCgroupV2: running?.hasCgroupV2 ?? !hasCgroupV1(),
  };
  // With no root, all users of a node count as the engine's one.
  const idle = roomOfIdleCluster(shape, hasRootControlPlane(nodeImage, spec) || (running?.isRootless ?? false));
  return [
    ...(running ? checkRootless(running) : []),
    ...checkRoom(free, shape, idle),
    ...(sharesHost ? checkWatches() : []),
    ...(await checkDisks(choice, { home, kubernetes: spec.kubernetes ?? KUBERNETES_VERSION, sharesHost })),
  ];
}

export function refuseIfLacking(checks: Check[]): void {
  const lacking = checks.filter(({ status }) => status === "lacking");
  const problems = lacking.map(({ name, found, fix }) => `${HEADINGS[name] ?? `Not enough ${name}`}: ${found}. ${fix}`);
  if (problems.length > 0) throw new EnvironmentError(problems.join("\n"));
}
