import type { Room } from "../../model/room.js";
import { runOnNode, type Cluster } from "../cluster.js";

export interface FreeRoom extends Room {
  hasCgroupV2: boolean;
}

const INOTIFY_INIT1 = { amd64: 294, other: 26 };
/** No round needs more. */
const MOST_INSTANCES = 256;

// The kernel does not say how many instances are in use, and a node cannot see the host's processes. So this opens as
// many as it can, and ends at once. Every Debian has perl.
const MEASURE = `
  my ($call, $most) = map { 0 + $_ } @ARGV;
  open my $memory, "<", "/proc/meminfo";
  my ($kib) = map { /^MemAvailable: *(\\d+)/ } <$memory>;
  my $count = 0;
  $count++ while $count < $most && syscall($call, 0) >= 0;
  print join " ", $count, $kib, -e "/sys/fs/cgroup/cgroup.controllers" ? "v2" : "v1";`;

/** What is free now on the machine that the nodes share. */
export async function measureFreeRoom(cluster: Cluster, signal: AbortSignal): Promise<FreeRoom> {
  const { name = "", architecture } = cluster.nodes.find(({ isWorker }) => !isWorker) ?? {};
  const call = INOTIFY_INIT1[architecture === "amd64" ? "amd64" : "other"];
  const command = ["perl", "-e", MEASURE, String(call), String(MOST_INSTANCES)];
  const [instances, kib, cgroup] = (await runOnNode(cluster, name, command, { signal, timeoutMs: 60_000 })).split(" ");
  return {
    inotifyInstances: Number(instances) < MOST_INSTANCES ? Number(instances) : Infinity,
    memoryMib: Math.floor(Number(kib) / 1024),
    hasCgroupV2: cgroup === "v2",
  };
}
