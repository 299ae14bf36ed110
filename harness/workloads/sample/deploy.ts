import type { V1PodSpec } from "@kubernetes/client-node";
import type { Cluster } from "../../cluster/cluster.js";
import { drawTo } from "../../cluster/pods/affinity.js";
import { fitUserTo } from "../../cluster/pods/restricted.js";
import { describeApiError } from "../../kube/api.js";
import { pathOfKind } from "../../kube/controller.js";
import { requestJson } from "../../kube/raw-api.js";
import { podSpecOf, type KubeObject } from "../../model/kubernetes/objects.js";
import type { Trial } from "../../model/trial.js";
import type { Patcher } from "../../plan/own-service/vary.js";
import { hostAndPort } from "../../text/address.js";
import { APP_PORT, appBudget, appConfigMap, appDeployment, appService, type SampleApp } from "./sample-app.js";

/** Returns the Service's `address:port`. */
export async function createService({ api }: Cluster, namespace: string): Promise<string> {
  const service = await api.core.createNamespacedService({ namespace, body: appService() });
  return hostAndPort(service.spec?.clusterIP ?? "", APP_PORT);
}

/** Creates a sample app's Deployment, or says why its patches or the API server would not have it. */
export async function createDeployment(
  cluster: Cluster,
  namespace: string,
  workload: SampleApp & Pick<Trial, "patches">,
  { patcher, drawnTo, signal }: { patcher: Patcher; drawnTo: string | undefined; signal: AbortSignal },
): Promise<string | undefined> {
  await cluster.api.core.createNamespacedConfigMap({ namespace, body: await appConfigMap() });
  let manifest = appDeployment(workload, cluster.podImages) as KubeObject;
  await fitUserTo(cluster.api, podSpecOf(manifest), signal);
  for (const patch of workload.patches) {
    const patched = await patcher(manifest, patch);
    if (!("kind" in patched)) return patched.refusal;
    manifest = patched;
  }
  if (drawnTo !== undefined) drawTo(drawnTo, podSpecOf(manifest) as V1PodSpec);
  try {
    // Not through the typed client, which would drop a patch's misspelt field without a word.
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
