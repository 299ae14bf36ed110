import type { Cluster } from "../cluster/cluster.js";
import { isReady } from "../cluster/status.js";
import { EnvironmentError } from "../errors.js";
import { waitFor } from "../wait.js";
import { explainUnready } from "../workload/unready.js";
import { openChannel, ProbeLost, type Channel } from "./channel.js";
import { probeConfigMap, probeJob, type Target } from "./probe-job.js";

const START_TIMEOUT_MS = 180_000;

/** Starts the probe's Job in `namespace`, and returns once the probe answers. */
export async function launchProbe(
  cluster: Cluster,
  options: { namespace: string; targets: Target[]; deadlineSeconds: number; signal: AbortSignal },
): Promise<Channel> {
  const { api } = cluster;
  const { namespace, signal } = options;
  await api.core.createNamespacedConfigMap({ namespace, body: await probeConfigMap(options.targets) });
  await api.batch.createNamespacedJob({ namespace, body: probeJob(cluster.image.podImages, options.deadlineSeconds) });

  async function connect(): Promise<Channel | undefined> {
    const [pod] = (await api.core.listNamespacedPod({ namespace })).items;
    if (!pod || !isReady(pod)) return undefined;
    try {
      const channel = await openChannel(api, namespace, pod.metadata?.name ?? "");
      await channel.call("now");
      return channel;
    } catch (error) {
      // It listens only once nginx does.
      if (error instanceof ProbeLost) return undefined;
      throw error;
    }
  }

  const channel = await waitFor(connect, { timeoutMs: START_TIMEOUT_MS, intervalMs: 500, signal });
  if (!channel) throw new EnvironmentError(`The probe did not start. ${await explainUnready(api, namespace)}`);
  return channel;
}
