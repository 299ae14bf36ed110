import type { KubernetesListObject, V1Pod } from "@kubernetes/client-node";
import { describeApiError, type Api } from "../cluster/api.js";
import { requestJson } from "../cluster/raw-api.js";
import { CONTROLLERS } from "../manifests/objects.js";
import { hasEnded, isReady, uidOf } from "../object-status.js";
import { livePods, readyPods, wantedPods, type NamespaceView } from "../observe/namespace.js";
import type { Watched } from "../scenario/inputs.js";
import { waitFor } from "../wait.js";
import { isGivenUp, isPodOf, isRolledOut, pathOfKind, wantedBy, type Controller } from "../workload/controller.js";
import { problemOf } from "../workload/unready.js";
import type { Disruption, DisruptionTarget } from "./disruption.js";

// A controller takes a moment to begin its next step, and the watches to tell of it.
const CALM_MS = 2000;

/** Follows another workload from now on. */
async function follow(
  api: Api,
  other: Watched["also"][number],
  signal: AbortSignal,
): Promise<{ name: string; isOver(): Promise<boolean>; replaced(): number }> {
  const { kind, name, namespace, labelSelector } = other;
  const path = `/api/v1/namespaces/${namespace}/pods?${new URLSearchParams({ labelSelector }).toString()}`;
  const list = async (): Promise<V1Pod[]> =>
    (await requestJson<KubernetesListObject<V1Pod>>(api, path, { signal })).items;
  const before = (await list()).filter(isReady).map(uidOf);
  let pods: V1Pod[] | undefined;
  return {
    name: `${kind.toLowerCase()}/${name}`,
    replaced: () => before.filter((uid) => pods && !pods.some((pod) => uidOf(pod) === uid)).length,
    async isOver() {
      const controller = await requestJson<Controller>(api, `${pathOfKind(namespace, kind)}/${name}`, { signal });
      pods = await list();
      const isWhole = pods.filter(isReady).length >= Math.min(before.length, wantedBy(controller) ?? 0);
      return isRolledOut(controller) && isWhole && !pods.some(({ metadata }) => metadata?.deletionTimestamp);
    },
  };
}

/** An operator that owns its pods directly may give them no hash, and their images then tell new from old. */
function revisionOf({ metadata, spec }: V1Pod): string {
  const hash = metadata?.labels?.["controller-revision-hash"] ?? spec?.containers.map(({ image }) => image).join();
  return `${metadata?.ownerReferences?.[0]?.uid} ${hash}`;
}

const hasKnownController = ({ controllers }: NamespaceView, pod: V1Pod): boolean =>
  [...controllers.values()].some(({ metadata }) =>
    CONTROLLERS.some((kind) => isPodOf({ kind, name: metadata?.name ?? "" }, pod)),
  );

/** `revisions` are those from before the change. */
function isAtRest({ view, trial }: DisruptionTarget, revisions: Set<string>): boolean {
  // A controller of another kind, such as Argo's Rollout, is under way for as long as old pods stand beside new ones.
  const others = livePods(view).filter((pod) => !hasKnownController(view, pod));
  const areOld = new Set(others.map((pod) => revisions.has(revisionOf(pod))));
  return (
    areOld.size < 2 &&
    [...view.controllers.values()].every(isRolledOut) &&
    [...view.pods.values()].every((pod) => !pod.metadata?.deletionTimestamp) &&
    readyPods(view).length >= Math.min(trial.settings.replicas, wantedPods(view) ?? 0)
  );
}

/** Whatever the user's command does. It is over when that has ended, and the last old pod is gone. */
export const command: Disruption = {
  deadlineSeconds: (_, input) => input?.watched?.timeoutSeconds ?? 0,
  // Which of them it stops is not known, and the analysis adds those that it starts and stops again.
  victims: ({ view }) => livePods(view).map(uidOf),

  async settled(target) {
    const { cluster, view, recorder, signal } = target;
    const { also, durationSeconds, timeoutSeconds, command: own } = target.input?.watched as Watched;
    const others = await Promise.all(also.map((other) => follow(cluster.api, other, signal)));
    const revisions = new Set(livePods(view).map(revisionOf));
    const startMs = performance.now();
    let [hasExited, busyAtMs] = [false, startMs];
    void own.start().then((exitCode) => {
      recorder.write("harness", { type: "command-ended", exitCode });
      hasExited = true;
    });

    const hasStalled = (): boolean =>
      hasExited && [...view.controllers.values()].some((it) => isGivenUp(it) && !isRolledOut(it));
    async function isOver(): Promise<boolean> {
      // The change may restart the API server too.
      const answers = await Promise.all(
        others.map((it) =>
          it.isOver().catch((error: Error) => (describeApiError(error) ? false : Promise.reject(error))),
        ),
      );
      if (!hasExited || !isAtRest(target, revisions) || answers.includes(false)) busyAtMs = performance.now();
      return performance.now() >= Math.max(startMs + durationSeconds * 1000, busyAtMs + CALM_MS);
    }
    const end = await waitFor(
      async () =>
        (await isOver()) ? "over" : hasStalled() && performance.now() >= startMs + durationSeconds * 1000 && "stalled",
      {
        ...{ timeoutMs: timeoutSeconds * 1000, intervalMs: others.length > 0 ? 1000 : 200, signal },
      },
    );
    for (const other of others)
      recorder.write("harness", { type: "also-watched", workload: other.name, replaced: other.replaced() });
    if (end === "over") return { outcome: "settled" };

    const [problem] = [...view.pods.values()].filter((pod) => !hasEnded(pod)).flatMap((pod) => problemOf(pod) ?? []);
    const hint = problem ? ` A pod ${problem.text}.` : "";
    if (end === "stalled") return { outcome: "stalled", detail: `Its progress deadline passed.${hint}` };
    const what = hasExited ? "Pods were still being replaced" : "The command was still running";
    return { outcome: "unfinished", detail: `${what} after ${timeoutSeconds} s. Raise --timeout.${hint}` };
  },
};
