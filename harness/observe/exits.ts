import { createInterface } from "node:readline";
import { execa } from "execa";
import { workersOf, type Cluster } from "../cluster/cluster.js";
import type { Recorder } from "../record/writer.js";
import type { NamespaceView } from "./namespace.js";

// Ending the engine's client would leave ctr running in the node, so it ends when its input does.
const FOLLOW_EVENTS = "ctr --namespace k8s.io events & read -r _; kill $!";
const EXIT_EVENT = /^(\S+) (\S+) \+0000 UTC \S+ \/tasks\/exit (\{.*\})$/;

/** The end of a container's main process, from a line of `ctr events`. A hook's process has an id of its own. */
export function exitOf(line: string): { id: string; code: number; exitedAtMs: number } | undefined {
  const [, day, time, json] = EXIT_EVENT.exec(line) ?? [];
  if (json === undefined) return undefined;
  const event = JSON.parse(json) as { container_id: string; id: string; exit_status?: number };
  if (event.id !== event.container_id) return undefined;
  return { id: event.id, code: event.exit_status ?? 0, exitedAtMs: Date.parse(`${day}T${time}Z`) };
}

/**
 * Records how the containers of these namespaces end, until the returned function is called or their node stops.
 * An exit that is missed is missing evidence, which the analysis sees for itself.
 */
export function observeExits(cluster: Cluster, subjects: { view: NamespaceView; recorder: Recorder }[]): () => void {
  function onLine(line: string): void {
    const exit = exitOf(line);
    for (const { view, recorder } of subjects) {
      const container = exit && view.containers.get(exit.id);
      if (!container || container.exited) continue;
      container.exited = true;
      const { code, exitedAtMs } = exit;
      recorder.write("kubernetes", {
        type: "container-exit",
        pod: container.pod,
        container: container.name,
        code,
        exitedAtMs,
      });
    }
  }

  const { client, env } = cluster.state.engine;
  const followers = workersOf(cluster).map((node) => {
    const args = ["exec", "--interactive", node, "sh", "-c", FOLLOW_EVENTS];
    const follower = execa(client, args, { env, reject: false, buffer: false, stderr: "ignore", detached: true });
    createInterface({ input: follower.stdout }).on("line", onLine);
    return follower;
  });
  return () => followers.forEach(({ stdin }) => stdin.end());
}
