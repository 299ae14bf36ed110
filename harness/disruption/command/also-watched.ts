import type { KubernetesListObject, V1Pod } from "@kubernetes/client-node";
import { describeApiError, type Api } from "../../kube/api.js";
import { isRolledOut, pathOfKind, wantedBy, type Controller } from "../../kube/controller.js";
import { requestJson } from "../../kube/raw-api.js";
import { hasEnded, isReady, uidOf } from "../../model/kubernetes/object-status.js";
import type { Watched } from "../../plan/inputs.js";

// The change may restart the API server too.
const PATIENCE_MS = 30_000;

/** A workload of `--also-watch`. */
export interface OtherWorkload {
  name: string;
  /** False too where the API server does not say. */
  isOver(): Promise<boolean>;
  /** How many of its first pods have gone or ended. */
  replaced(): number;
  /** Why it cannot be read, once that has lasted. */
  lostBecause(): string | undefined;
}

/** Follows it from now on. */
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
    const isWhole = pods.filter(isReady).length >= Math.min(before.length, wantedBy(controller) ?? 0);
    return isRolledOut(controller) && isWhole && !pods.some(({ metadata }) => metadata?.deletionTimestamp);
  }

  return {
    name: `${kind.toLowerCase()}/${name}`,
    replaced: () => before.filter((uid) => !pods.some((pod) => uidOf(pod) === uid && !hasEnded(pod))).length,
    lostBecause: () => (performance.now() - readAtMs > PATIENCE_MS ? failure : undefined),
    isOver: () =>
      read().catch((error: unknown) => {
        failure = describeApiError(error);
        if (failure === undefined) throw error;
        return false;
      }),
  };
}
