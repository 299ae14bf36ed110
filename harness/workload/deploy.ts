import { describeApiError, STRATEGIC_MERGE, type Api } from "../cluster/api.js";
import type { Cluster } from "../cluster/cluster.js";
import { runCommand } from "../cluster/command.js";
import { clusterEnvironment } from "../cluster/kind.js";
import { requestJson } from "../cluster/raw-api.js";
import { EnvironmentError } from "../errors.js";
import type { Trial } from "../scenario/trial.js";
import { APP, APP_PORT, appBudget, appConfigMap, appDeployment, appService } from "./sample-app.js";

export type Workload = Pick<Trial, "app" | "settings" | "patches">;

/** Returns the Service's `address:port`. */
export async function createService({ api }: Cluster, namespace: string): Promise<string> {
  const service = await api.core.createNamespacedService({ namespace, body: appService() });
  return `${service.spec?.clusterIP}:${APP_PORT}`;
}

/** What `kubectl rollout restart` does. */
export async function restartDeployment(api: Api, namespace: string): Promise<void> {
  const annotations = { "kubectl.kubernetes.io/restartedAt": new Date().toISOString() };
  const body = { spec: { template: { metadata: { annotations } } } };
  await api.apps.patchNamespacedDeployment({ namespace, name: APP, body }, STRATEGIC_MERGE);
}

/** Creates the Deployment, or says why its patches or the API server would not have it. */
export async function createDeployment(
  cluster: Cluster,
  namespace: string,
  workload: Workload,
  signal: AbortSignal,
): Promise<{ refused: string } | undefined> {
  await cluster.api.core.createNamespacedConfigMap({ namespace, body: await appConfigMap() });
  try {
    let manifest = JSON.stringify(appDeployment(workload, cluster.image.podImages));
    for (const patch of workload.patches) {
      const args = ["patch", "--local", "--filename=-", "--output=json", "--patch", JSON.stringify(patch)];
      const env = clusterEnvironment(cluster.state);
      manifest = await runCommand(cluster.state.tools.kubectl, args, { input: manifest, env, signal });
    }
    // Not through the typed client, which would drop a patch's misspelt field without a word.
    const path = `/apis/apps/v1/namespaces/${namespace}/deployments?fieldValidation=Strict`;
    await requestJson(cluster.api, path, { method: "POST", body: manifest, signal });
    const { budget } = workload.settings;
    if (budget) await cluster.api.policy.createNamespacedPodDisruptionBudget({ namespace, body: appBudget(budget) });
    return undefined;
  } catch (error) {
    signal.throwIfAborted();
    const refused = error instanceof EnvironmentError ? error.message : describeApiError(error);
    if (refused === undefined) throw error;
    return { refused };
  }
}
