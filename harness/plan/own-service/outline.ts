/** Takes from the user's manifests the little that a patch for them has to know. */
import { rolloutBehind } from "../../manifests/pick/rollouts.js";
import { kedaMinimumOf } from "../../manifests/pick/workload.js";
import { areTogether } from "../../manifests/read/inventory.js";
import type { Manifest } from "../../manifests/read/read.js";
import { autoscalerOf, selects } from "../../manifests/relations.js";
import { hookedOf } from "../../manifests/wait-hooks.js";
import { podSpecOf, valueAt, type KubeObject } from "../../model/kubernetes/objects.js";
import type { Outline } from "../../model/trial.js";
import type { Picked } from "../vary.js";

export function outlineOf({ workload, entrance, inventory }: Picked, input: Manifest[]): Outline {
  const object = workload.value as KubeObject;
  const { apiVersion, kind, metadata, spec } = object;
  const containers = podSpecOf(object)?.containers ?? [];
  const serving = containers[entrance.container] ?? { name: "" };
  const rollout = rolloutBehind(object);
  const strategy = valueAt(spec, kind === "Deployment" ? "strategy" : "updateStrategy");
  const budgets = inventory.budgets.filter(
    (it) => areTogether(it, workload) && it.spec.selector && selects(it.spec.selector, workload.pod.metadata?.labels),
  );
  return {
    ...(rollout ? { apiVersion: "argoproj.io/v1alpha1", kind: "Rollout" } : { apiVersion, kind }),
    name: workload.name,
    namespace: metadata.namespace ?? undefined,
    templateFrom: rollout?.templateFrom,
    selector: valueAt(spec, "selector") ?? {},
    minReadySeconds: Number(valueAt(spec, "minReadySeconds") ?? 0),
    surges: ["0", "0%"].includes(String(valueAt(strategy, "rollingUpdate", "maxUnavailable"))),
    isAutoscaled: autoscalerOf(workload, inventory) !== undefined || kedaMinimumOf(workload, input) !== undefined,
    budgets: budgets.map((it) => ({
      apiVersion: it.apiVersion,
      name: it.name,
      allowsOne: it.spec.maxUnavailable === 1,
    })),
    containers: containers.map(hookedOf),
    serving: entrance.container,
    command: [...(serving.command ?? []), ...(serving.args ?? [])].map(String),
    argsFrom: serving.command?.length ?? 0,
  };
}
