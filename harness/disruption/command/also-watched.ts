import type { KubernetesListObject, V1Pod } from "@kubernetes/client-node";
import { describeApiError, type Api } from "../../kube/api.js";
import { isRolledOut, pathOfKind, desiredPodsOf, type Controller } from "../../kube/controller.js";
import { requestJson } from "../../kube/raw-api.js";
import { hasEnded, isReady, uidOf } from "../../model/kubernetes/object-status.js";
import type { Watched } from "../../plan/inputs.js";

// Reads may fail for this long, since the change may restart the API server too.
const UNREADABLE_LIMIT_MS = 30_000;

/** A workload of `--also-watch`. */
export interface OtherWorkload {
  name: string;
  /** Whether it is rolled out and at rest. This is also false while the API server does not answer. */
  isOver(): Promise<boolean>;
  /** How many of its first pods have gone or ended. */
  replaced(): number;
  /** Returns why it cannot be read, once that has lasted too long. */
  lostBecause(): string | undefined;
}

export async function followOther(
  api: Api,
  { kind, name, namespace, labelSelector }: Watched["also"][number],
  signal: AbortSignal,
): Promise<OtherWorkload> {
  const path = `/api/v1/namespaces/${namespace}/pods?${new URLSearchParams({ labelSelector }).toString()}`;
  const list = async (): Promise<V1Pod[]> =>
    (await requestJson<KubernetesListObject<V1Pod>>(api, path, { signal })).items;
  let pods = await list();
  const before = pods.filter(isReady).map(uidOf);
  let readAtMs = performance.now();
  let failure: string | undefined;

  async function read(): Promise<boolean> {
    const controller = await requestJson<Controller>(api, `${pathOfKind(namespace, kind)}/${name}`, { signal });
    pods = await list();
    [readAtMs, failure] = [performance.now(), undefined];
    const hasAllPods = pods.filter(isReady).length >= Math.min(before.length, desiredPodsOf(controller) ?? 0);
    return isRolledOut(controller) && hasAllPods && !pods.some(({ metadata }) => metadata?.deletionTimestamp);
  }

  return {
    name: `${kind.toLowerCase()}/${name}`,
    replaced: () => before.filter((uid) => !pods.some((pod) => uidOf(pod) === uid && !hasEnded(pod))).length,
    lostBecause: () => (performance.now() - readAtMs > UNREADABLE_LIMIT_MS ? failure : undefined),
    isOver: () =>
      read().catch((error: unknown) => {
        failure = describeApiError(error);
        if (failure === undefined) throw error;
        return false;
      }),
  };
}
