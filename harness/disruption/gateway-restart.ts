import { waitFor } from "../basics/wait.js";
import { explainUnready } from "../cluster/pods/unready.js";
import { restart } from "../kube/controller.js";
import { isReady } from "../model/kubernetes/object-status.js";
import type { Trial } from "../model/trial.js";
import { graceSecondsOf, TRAEFIK } from "../workloads/gateway/traefik/objects.js";
import type { Gateway } from "../workloads/gateway/shared/gateway.js";
import { unfinished, type Disruption, type DisruptionTarget } from "./disruption.js";

const deadlineSeconds = ({ readyTimeoutSeconds, traffic }: Trial): number =>
  readyTimeoutSeconds + graceSecondsOf(traffic.gateway?.traefik);

/** Planning gives this step only to a trial that has a Traefik of its own. */
const traefikOf = ({ gateway }: DisruptionTarget): NonNullable<Gateway["own"]> => gateway?.own as never;

/** `kubectl rollout restart` of the trial's Traefik. None of the workload's pods stops. */
export const gatewayRestart: Disruption = {
  deadlineSeconds,
  victims: () => [],
  inject: (target) => restart(target.cluster.api, traefikOf(target).namespace, TRAEFIK),

  async settled(target) {
    const { cluster, trial, signal } = target;
    const { pods, namespace } = traefikOf(target);
    // The new pod cannot be ready this soon after the command.
    const old = [...pods].flatMap(([uid, pod]) => (isReady(pod) ? uid : []));
    const isOver = (): boolean => !old.some((uid) => pods.has(uid)) && [...pods.values()].some(isReady);
    if (await waitFor(isOver, { timeoutMs: deadlineSeconds(trial) * 1000, signal })) return { outcome: "settled" };
    return unfinished(`The gateway's pod was not replaced. ${await explainUnready(cluster, namespace)}`);
  },
};
