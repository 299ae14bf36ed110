import type { V1Node } from "@kubernetes/client-node";
import type { Api } from "../cluster/api.js";
import { isReady } from "../cluster/status.js";
import type { Recorder } from "../record/writer.js";
import { watchObjects, type Watcher } from "./watch.js";

export function observeNodes(api: Api, recorder: Recorder, signal: AbortSignal): Promise<void> {
  const watcher: Watcher<V1Node> = {
    onChange(node, gone) {
      recorder.write("kubernetes", {
        type: "node",
        name: node.metadata?.name ?? "",
        ready: !gone && isReady(node),
      });
    },
    onGap: (detail) => recorder.write("harness", { type: "gap", detail }),
  };
  return watchObjects(api, "/api/v1/nodes", watcher, signal);
}
