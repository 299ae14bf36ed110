import { runOnNode, type Cluster } from "../../cluster/cluster.js";
import { announceChange, forgetChange } from "../../cluster/journal/journal.js";

// The shim's process id is looked up each time, since after a restart of the node another process could have it.
const SIGNAL_SHIM = `
  sandbox=/run/containerd/io.containerd.runtime.v2.task/k8s.io/$1
  [ -e "$sandbox/init.pid" ] || exit 0
  kill -s "$2" $(ps -o ppid= -p "$(cat "$sandbox/init.pid")")`;

const signalShim = (cluster: Cluster, node: string, sandbox: string, signal: string): Promise<string> =>
  runOnNode(cluster, node, ["sh", "-c", SIGNAL_SHIM, "sh", sandbox, signal], { timeoutMs: 60_000 });

/** Stops the runtime's process for one pod, so that calls about its containers hang. Returns false if there is none. */
export async function freezeRuntime(cluster: Cluster, node: string, podUid: string): Promise<boolean> {
  const filter = `labels."io.kubernetes.pod.uid"==${podUid},labels."io.cri-containerd.kind"==sandbox`;
  const listContainers = ["ctr", "--namespace", "k8s.io", "containers", "list", "--quiet"];
  const sandbox = await runOnNode(cluster, node, [...listContainers, filter]);
  if (!sandbox) return false;
  announceChange(cluster, { kind: "freeze", node, sandbox });
  await signalShim(cluster, node, sandbox, "STOP");
  return true;
}

export async function thawRuntime(cluster: Cluster, node: string, sandbox: string): Promise<void> {
  await signalShim(cluster, node, sandbox, "CONT");
  forgetChange(cluster, { kind: "freeze", node, sandbox });
}
