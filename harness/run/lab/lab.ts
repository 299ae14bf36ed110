import type { Lab, Pod } from "../../claims/lab.js";
import { runOnNode } from "../../cluster/cluster.js";
import { OUR_FINALIZER, removeFinalizers } from "../../cluster/pods/namespaces.js";
import { restart } from "../../kube/controller.js";
import { haveExited, readyPods } from "../../observe/namespace.js";
import { requestId } from "../../traffic/messages.js";
import { sleep } from "../../wait.js";
import { APP_PORT, APP_REF } from "../../workloads/sample/sample-app.js";
import type { Stage } from "../round/stage.js";
import type { Subject } from "../round/subject.js";
import { baseline, enter, stopTraffic, warmUp } from "../trial/phases.js";
import { createNodeLab, type SharedPoweroff } from "./node.js";
import { createPodStarts } from "./pods.js";
import { createUntil } from "./waits.js";

const BASELINE_SECONDS = 2;
const HEAD_START_MS = 1000;
// A pod's cgroup is named after its UID, with underscores under the systemd driver.
const LIST_PROCESSES = 'for file in $(grep -ls "$1" /proc/[0-9]*/cgroup); do cat "${file%cgroup}comm"; done; true';

/** What one claim's steps act through. */
export async function createLab(stage: Stage, subject: Subject, poweroff: SharedPoweroff): Promise<Lab> {
  const { cluster, probes, signal } = stage;
  const { core } = cluster.api;
  const { key, namespace, view, logs, recorder } = subject;
  const until = createUntil(signal);
  const mark = (name: string, pod?: Pod, value?: string): void =>
    recorder.write("harness", { type: "mark", name, pod: pod?.uid, value });
  let singleRequests = 0;

  return {
    ...(await createPodStarts(stage, subject)),
    node: createNodeLab(stage, subject, poweroff),

    async delete(pod, options) {
      mark("delete", pod, options?.force ? "force" : undefined);
      await core.deleteNamespacedPod({ namespace, name: pod.name, gracePeriodSeconds: options?.force ? 0 : undefined });
    },
    rollOut: () => (mark("roll-out"), restart(cluster.api, namespace, APP_REF)),
    removeFinalizer: (pod) => (
      mark("remove-finalizer", pod),
      removeFinalizers(cluster.api, namespace, pod.name, [OUR_FINALIZER])
    ),
    async listProcesses(pod) {
      const node = [...view.containers.values()].find((container) => container.pod === pod.uid)?.node ?? "";
      const command = ["sh", "-c", LIST_PROCESSES, "sh", pod.uid.replaceAll("-", "[-_]")];
      mark("processes", pod, await runOnNode(cluster, node, command, { signal, timeoutMs: 60_000 }));
    },

    async startTraffic(connection, rate) {
      const replicas = readyPods(view).length;
      Object.assign(subject.target, {
        streams: [{ via: "service", connection }],
        rate,
        replicas,
        holds: connection === "keep-alive",
      });
      await warmUp(stage, subject);
      await baseline(stage, subject, BASELINE_SECONDS);
      await enter(stage, subject, "disruption");
    },
    stopTraffic: () => stopTraffic(stage, subject),
    async send(pod, { seconds, keepOpen = false }) {
      // Repeat 0 keeps its id apart from those of a stream.
      const id = requestId(key, 0, ++singleRequests);
      mark("send", pod, id);
      const target = `${view.pods.get(pod.uid)?.status?.podIP}:${APP_PORT}`;
      await probes.ask("send", { subject: key, id, target, workMs: seconds * 1000, keepOpen });
      await sleep(HEAD_START_MS, signal);
    },

    current: ({ uid }) => view.pods.get(uid),
    async hasEvent({ uid }, reason) {
      const { items } = await core.listNamespacedEvent({
        namespace,
        fieldSelector: `involvedObject.uid=${uid},reason=${reason}`,
      });
      return items.length > 0;
    },
    until,
    async untilGone(...pods) {
      for (const { name, uid } of pods) {
        await until(`the pod ${name} to go`, () => !view.pods.has(uid) && haveExited(view, [uid]) && !logs.isOpen(uid));
      }
    },
    watchFor: (seconds) => sleep(seconds * 1000, signal),
  };
}
