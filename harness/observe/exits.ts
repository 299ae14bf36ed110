import { workersOf, type Cluster } from "../cluster/cluster.js";
import type { Recorder } from "../record/writer.js";
import { followOnNode } from "./follow.js";
import type { NamespaceView } from "./namespace.js";

const FOLLOW_EVENTS = ["ctr", "--namespace", "k8s.io", "events"];
const TASK_EVENT = /^(\S+) (\S+) \+0000 UTC \S+ \/tasks\/(exit|exec-started) (\{.*\})$/;

/** `exec` names a process that was started in a running container, such as a hook. The main process has none. */
type TaskEvent = { container: string; exec?: string; atMs: number } & (
  { kind: "started" } | { kind: "exited"; code: number }
);

/** Parses a line of `ctr events`. */
export function taskEventOf(line: string): TaskEvent | undefined {
  const [, day, time, topic, json] = TASK_EVENT.exec(line) ?? [];
  if (json === undefined) return undefined;
  const event = JSON.parse(json) as { container_id: string; id?: string; exec_id?: string; exit_status?: number };
  const process = event.exec_id ?? event.id;
  const which = {
    container: event.container_id,
    exec: process === event.container_id ? undefined : process,
    atMs: Date.parse(`${day}T${time}Z`),
  };
  return topic === "exit" ? { ...which, kind: "exited", code: event.exit_status ?? 0 } : { ...which, kind: "started" };
}

/**
 * Records how these subjects' containers and hooks end, until the returned function is called or their node stops.
 * A missed exit is not recorded as a gap, since the analysis notices it by itself.
 */
export function observeExits(cluster: Cluster, subjects: { view: NamespaceView; recorder: Recorder }[]): () => void {
  function onLine(line: string): void {
    const event = taskEventOf(line);
    for (const { view, recorder } of subjects) {
      const container = event && view.containers.get(event.container);
      if (!container) continue;
      const which = { pod: container.pod, container: container.name };
      if (event.exec !== undefined) {
        const type = event.kind === "started" ? "exec-started" : "exec-ended";
        const code = event.kind === "exited" ? event.code : undefined;
        recorder.write("kubernetes", { type, ...which, exec: event.exec, runtimeAtMs: event.atMs, code });
      } else if (event.kind === "exited" && !container.exited) {
        container.exited = true;
        recorder.write("kubernetes", { type: "container-exit", ...which, code: event.code, exitedAtMs: event.atMs });
      }
    }
  }

  const stops = workersOf(cluster).map((node) => followOnNode(cluster, node, FOLLOW_EVENTS, onLine));
  return () => stops.forEach((stop) => stop());
}
