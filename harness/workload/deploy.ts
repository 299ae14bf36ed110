import { describeApiError } from "../cluster/api.js";
import type { Cluster } from "../cluster/cluster.js";
import { runCommand } from "../cluster/command.js";
import { clusterEnvironment } from "../cluster/kind.js";
import { requestJson } from "../cluster/raw-api.js";
import { EnvironmentError } from "../errors.js";
import type { Trial } from "../scenario/trial.js";
import { APP_PORT, appConfigMap, appDeployment, appService } from "./sample-app.js";

export type Workload = Pick<Trial, "settings" | "patches">;

/** Returns the Service's `address:port`. */
export async function createService({ api }: Cluster, namespace: string): Promise<string> {
  const service = await api.core.createNamespacedService({ namespace, body: appService() });
  return `${service.spec?.clusterIP}:${APP_PORT}`;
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
    let manifest = JSON.stringify(appDeployment(workload.settings, cluster.image.podImages.node));
    for (const patch of workload.patches) {
      const args = ["patch", "--local", "--filename=-", "--output=json", "--patch", JSON.stringify(patch)];
      const env = clusterEnvironment(cluster.state);
      manifest = await runCommand(cluster.state.tools.kubectl, args, { input: manifest, env, signal });
    }
    // Not through the typed client, which would drop a patch's misspelt field without a word.
    const path = `/apis/apps/v1/namespaces/${namespace}/deployments?fieldValidation=Strict`;
    await requestJson(cluster.api, path, { method: "POST", body: manifest, signal });
    return undefined;
  } catch (error) {
    signal.throwIfAborted();
    const refused = error instanceof EnvironmentError ? error.message : describeApiError(error);
    if (refused === undefined) throw error;
    return { refused };
  }
}
