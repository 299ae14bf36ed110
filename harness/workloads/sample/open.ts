import type { V1PodSpec } from "@kubernetes/client-node";
import type { Cluster } from "../../cluster/cluster.js";
import { createNamespace } from "../../cluster/namespaces.js";
import { preferNode } from "../../cluster/pods/affinity.js";
import { fitUserTo } from "../../cluster/pods/restricted.js";
import { explainUnready } from "../../cluster/pods/unready.js";
import { describeApiError } from "../../kube/api.js";
import { pathOfKind } from "../../kube/controller.js";
import { requestJson } from "../../kube/raw-api.js";
import { podSpecOf, type KubeObject } from "../../model/kubernetes/objects.js";
import { protocolFieldsOf } from "../../model/streams.js";
import { APP, type App, type Trial } from "../../model/trial.js";
import { observeNamespace, onlyOf, type Scope } from "../../observe/namespace.js";
import { createPodLogs } from "../../observe/pod-logs.js";
import type { Patcher } from "../../plan/vary.js";
import { hostAndPort } from "../../text/address.js";
import { markedForGateway } from "../gateway-marks.js";
import { UNCONFINED, type Workload, type WorkloadContext, type WorkloadSpec } from "../workload.js";
import { ledgerPod, startQueue } from "./queue.js";
import { APP_PORT, APP_REF, appBudget, appConfigMap, appDeployment, appService, type SampleApp } from "./sample-app.js";

/** One of drainlab's own apps. Controls and claims use it too. */
export async function openSample(spec: WorkloadSpec, context: WorkloadContext): Promise<Workload> {
  const { namespace, recorder } = spec;
  const { cluster, runId, patcher, observing, signal } = context;
  await createNamespace(cluster, namespace, runId, spec.namespaceMetadata);
  const app = { ...spec, app: spec.app as App, protocol: protocolFieldsOf(spec.traffic.streams).protocol };
  const isWorker = app.app === "worker";
  const only = isWorker ? onlyOf(APP_REF) : undefined;
  const scope: Scope = { namespace, kinds: ["Deployment"], service: APP, portName: "http", only };
  const view = await observeNamespace(cluster.api, scope, recorder, observing);
  return {
    view,
    logs: createPodLogs(cluster, namespace, view, recorder, observing),
    service: await createService(cluster, namespace, spec),
    clientPod: isWorker ? await ledgerPod(spec, context) : undefined,
    controller: APP_REF,
    confinement: UNCONFINED,
    isUsers: false,
    isReadOnly: false,
    sharesVolume: false,
    triesHolding: false,
    deploySeconds: spec.readyTimeoutSeconds * (isWorker ? 2 : 1),
    async deploy() {
      const noQueue = isWorker && (await startQueue(spec, context));
      if (noQueue) return noQueue;
      const drawnTo = cluster.can.useEveryNode ? undefined : spec.victim;
      const refusal = await createDeployment(cluster, namespace, app, { patcher, drawnTo, signal });
      return refusal && `Its Deployment was refused: ${refusal}`;
    },
    replicas: () => spec.settings.replicas,
    explainUnready: () => explainUnready(cluster, namespace),
    remove: () => cluster.api.core.deleteNamespace({ name: namespace }),
  };
}

/** Returns the Service's `address:port`, or nothing for the worker. */
export async function createService({ api }: Cluster, namespace: string, spec?: WorkloadSpec): Promise<string> {
  const body = markedForGateway(appService(spec?.app as App), APP_PORT, spec?.traffic);
  const service = await api.core.createNamespacedService({ namespace, body });
  return spec?.app === "worker" ? "" : hostAndPort(service.spec?.clusterIP ?? "", APP_PORT);
}

/** Creates a sample app's Deployment. If a patch or the API server refuses it, it returns the reason. */
export async function createDeployment(
  cluster: Cluster,
  namespace: string,
  workload: SampleApp & Pick<Trial, "patches">,
  { patcher, drawnTo, signal }: { patcher: Patcher; drawnTo: string | undefined; signal: AbortSignal },
): Promise<string | undefined> {
  await cluster.api.core.createNamespacedConfigMap({ namespace, body: await appConfigMap(workload) });
  let manifest = appDeployment(workload, cluster.podImages) as KubeObject;
  await fitUserTo(cluster.api, podSpecOf(manifest), signal);
  for (const patch of workload.patches) {
    const patched = await patcher(manifest, patch);
    if (!("kind" in patched)) return patched.refusal;
    manifest = patched;
  }
  if (drawnTo !== undefined) preferNode(drawnTo, podSpecOf(manifest) as V1PodSpec);
  try {
    // The typed client would silently drop a field that a patch misspells.
    const path = `${pathOfKind(namespace, "Deployment")}?fieldValidation=Strict`;
    await requestJson(cluster.api, path, { method: "POST", body: JSON.stringify(manifest), signal });
    const { budget } = workload.settings;
    if (budget) await cluster.api.policy.createNamespacedPodDisruptionBudget({ namespace, body: appBudget(budget) });
    return undefined;
  } catch (error) {
    signal.throwIfAborted();
    const refused = describeApiError(error);
    if (refused === undefined) throw error;
    return refused;
  }
}
