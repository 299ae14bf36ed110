import { runOnNode, type Cluster } from "../../cluster/cluster.js";
import { announceChange, forgetChange } from "../../cluster/journal/journal.js";

// The sandbox's own folder names its shim, whose id a restart of the node would have given to another process.
const SIGNAL_SHIM = `
  sandbox=/run/containerd/io.containerd.runtime.v2.task/k8s.io/$1
  [ -e "$sandbox/init.pid" ] || exit 0
  kill -s "$2" $(ps -o ppid= -p "$(cat "$sandbox/init.pid")")`;

const signalShim = (cluster: Cluster, node: string, sandbox: string, signal: string): Promise<string> =>
  runOnNode(cluster, node, ["sh", "-c", SIGNAL_SHIM, "sh", sandbox, signal], { timeoutMs: 60_000 });

/** Stops the runtime's process for one pod, so that every call about its containers hangs. False if it has no sandbox. */
export async function freezeRuntime(cluster: Cluster, node: string, podUid: string): Promise<boolean> {
  const filter = `labels."io.kubernetes.pod.uid"==${podUid},labels."io.cri-containerd.kind"==sandbox`;
  const sandbox = await runOnNode(cluster, node, [
    "ctr",
    "--namespace",
    "k8s.io",
    "containers",
    "list",
    "--quiet",
    filter,
  ]);
  if (!sandbox) return false;
  announceChange(cluster, { kind: "freeze", node, sandbox });
  await signalShim(cluster, node, sandbox, "STOP");
  return true;
}

export async function thawRuntime(cluster: Cluster, node: string, sandbox: string): Promise<void> {
  await signalShim(cluster, node, sandbox, "CONT");
  forgetChange(cluster, { kind: "freeze", node, sandbox });
}
