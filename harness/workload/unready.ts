import type { CoreV1Event, V1Pod } from "@kubernetes/client-node";
import type { Api } from "../cluster/api.js";
import { containerStatusesOf, isReady } from "../cluster/status.js";

const LOG_LINES = 10;
const IMAGE_REASONS = ["ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName"];

export interface PodProblem {
  kind: "scheduling" | "image" | "configuration" | "crash";
  text: string;
  container?: string;
}

/** What a pod's own status shows to be wrong with it. A failing readiness probe shows only in events. */
export function problemOf(pod: V1Pod): PodProblem | undefined {
  const unscheduled = pod.status?.conditions?.find(({ type, status }) => type === "PodScheduled" && status === "False");
  if (unscheduled) return { kind: "scheduling", text: `cannot be scheduled: ${unscheduled.message}` };
  for (const { name, image, ready, state, lastState } of containerStatusesOf(pod)) {
    const { reason = "", message = "" } = state?.waiting ?? {};
    if (IMAGE_REASONS.includes(reason)) {
      const next = "Check its name, or put it on the nodes with `drainlab cluster load`";
      return { kind: "image", text: `cannot get the image ${image} (${message || reason}). ${next}` };
    }
    if (reason.startsWith("CreateContainer")) return { kind: "configuration", text: `cannot be started: ${message}` };
    const exit = state?.terminated ?? lastState?.terminated;
    if (exit && !ready) {
      const why = [exit.reason, exit.message].filter(Boolean).join(": ");
      return { kind: "crash", container: name, text: `crashed: ${name} exited with code ${exit.exitCode} (${why})` };
    }
  }
  return undefined;
}

/** Says why the pods of a namespace are not ready, with the last lines that one of them logged. */
export async function explainUnready(api: Api, namespace: string): Promise<string> {
  const warnings = (await api.core.listNamespacedEvent({ namespace, fieldSelector: "type=Warning" })).items;
  const pods = (await api.core.listNamespacedPod({ namespace })).items;
  const unready = pods.filter((pod) => !isReady(pod) && !pod.metadata?.deletionTimestamp);
  const pod = unready.find(problemOf) ?? unready[0];
  if (!pod) return `${pods.length} pods exist, and none is waiting to start. ${warnings.at(-1)?.message ?? ""}`.trim();

  const name = pod.metadata?.name ?? "";
  const problem = problemOf(pod);
  const text = problem?.text ?? fromEvents(warnings.filter((event) => event.involvedObject.uid === pod.metadata?.uid));
  const container = problem?.container ?? pod.spec?.containers[0]?.name;
  // A container that never started has no log.
  const log = await api.core.readNamespacedPodLog({ namespace, name, container, tailLines: LOG_LINES }).catch(() => "");
  const lines = log.trim()
    ? [
        "Its last log lines:",
        ...log
          .trimEnd()
          .split("\n")
          .map((line) => `  ${line}`),
      ]
    : [];
  return [`Pod ${name} ${text.replace(/\.$/, "")}.`, ...lines].join("\n");
}

function fromEvents(warnings: CoreV1Event[]): string {
  const warning = warnings.at(-1);
  if (!warning) return "is still starting. If it needs longer, raise `readyTimeout`";
  return `${warning.reason === "Unhealthy" ? "fails its probe" : "cannot be started"}: ${warning.message}`;
}
