import { selects } from "../../manifests/relations.js";
import { CONTROLLERS } from "../../model/kubernetes/objects.js";
import { isSteady } from "../../model/streams.js";
import { observeNamespace, type Scope } from "../../observe/namespace.js";
import { NO_LOGS } from "../../observe/pod-logs.js";
import type { LiveInput } from "../../plan/inputs.js";
import { hostAndPort } from "../../text/address.js";
import { UNCONFINED, type Workload, type WorkloadContext, type WorkloadSpec } from "../workload.js";

/** A Service that already runs, and that drainlab only watches. */
export async function openLive(input: LiveInput, spec: WorkloadSpec, context: WorkloadContext): Promise<Workload> {
  const { namespace, selector, clusterIP, url } = input.watched;
  const { service, name: portName, port } = input.serviceTarget;
  const only: Scope["only"] = {
    // The pod of a hook or a Job can have the same labels, and is meant to end.
    pod: ({ metadata }) => !metadata?.ownerReferences?.some(({ kind }) => kind === "Job"),
    controller: (controller) => selects({ matchLabels: selector }, controller.spec?.template?.metadata?.labels),
  };
  const scope = { namespace, kinds: [...CONTROLLERS], service, portName, selector, only };
  return {
    view: await observeNamespace(context.cluster.api, scope, spec.recorder, context.observing),
    logs: NO_LOGS,
    service: clusterIP === undefined ? "" : hostAndPort(clusterIP, port),
    url,
    confinement: UNCONFINED,
    isUsers: true,
    isReadOnly: true,
    sharesVolume: false,
    requestsToTry: input.requests.length > 0 ? input : undefined,
    triesHolding: !spec.traffic.streams.every(isSteady),
    deploySeconds: spec.readyTimeoutSeconds,
    deploy: () => Promise.resolve(undefined),
    replicas: () => spec.settings.replicas,
    explainUnready: () => Promise.resolve("Its pods were already changing. Let that end first."),
    remove: () => Promise.resolve(),
  };
}
