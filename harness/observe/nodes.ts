import type { V1Node } from "@kubernetes/client-node";
import type { Api } from "../kube/api.js";
import { watchObjects, type Watcher } from "../kube/watch/watch.js";
import { isReady, readyConditionOf } from "../model/kubernetes/object-status.js";
import type { Recorder } from "../record/writer.js";
import { recordingWatchHealth } from "./watch-health.js";

/** Returns the nodes by name, as they are from now on. Every change to them is also recorded. */
export async function observeNodes(api: Api, recorder: Recorder, signal: AbortSignal): Promise<Map<string, V1Node>> {
  const nodes = new Map<string, V1Node>();
  const watcher: Watcher<V1Node> = {
    onChange(node, gone) {
      const name = node.metadata?.name ?? "";
      const { status, message } = readyConditionOf(node) ?? {};
      const unschedulable = node.spec?.unschedulable;
      const taints = node.spec?.taints?.map(({ key }) => key);
      const ready = !gone && isReady(node);
      recorder.write("kubernetes", { type: "node", name, ready, status, message, unschedulable, taints });
      nodes.set(name, node);
    },
    isUrgent: () => recorder.repeat > 0,
    ...recordingWatchHealth(recorder, "nodes"),
  };
  await watchObjects(api, "/api/v1/nodes", watcher, signal);
  return nodes;
}
