import { createInterface } from "node:readline";
import { execa } from "execa";
import { asKindCluster, type Cluster } from "../cluster/cluster.js";

// Ending the engine's client would leave the command running in the node, so it ends when its input does.
// Until then it is restarted whenever it exits, as conntrack does on a full buffer and ctr when containerd restarts.
const UNTIL_INPUT_ENDS = `(trap 'kill $!; exit' TERM; while :; do "$@" & wait $!; sleep 1 & wait $!; done) & read -r _; kill $!`;

/** Passes on each line that a command prints in a node, until the returned function is called or the node stops. */
export function followOnNode(
  cluster: Cluster,
  node: string,
  command: string[],
  onLine: (line: string) => void,
): () => void {
  const { client, env } = asKindCluster(cluster).state.engine;
  const args = ["exec", "--interactive", node, "sh", "-c", UNTIL_INPUT_ENDS, "sh", ...command];
  const follower = execa(client, args, { env, reject: false, buffer: false, stderr: "ignore", detached: true });
  createInterface({ input: follower.stdout }).on("line", onLine);
  return () => void follower.stdin.end();
}
