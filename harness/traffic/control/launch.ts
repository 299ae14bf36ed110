import { readFile } from "node:fs/promises";
import { posix } from "node:path";
import type { V1Pod } from "@kubernetes/client-node";
import { EnvironmentError } from "../../basics/errors.js";
import { packageFile } from "../../basics/package-files.js";
import { sleep, waitFor } from "../../basics/wait.js";
import type { Cluster } from "../../cluster/cluster.js";
import { announceObject, RUN_LABEL } from "../../cluster/journal/objects.js";
import { fitUserTo } from "../../cluster/pods/restricted.js";
import { explainUnready, createStuckCheck } from "../../cluster/pods/unready.js";
import { describeApiError } from "../../kube/api.js";
import { hasEnded, isReady, uidOf } from "../../model/kubernetes/object-status.js";
import type { K6Script } from "../../scenario/k6.js";
import type { Channel } from "./channel.js";
import { openLocalChannel } from "./local.js";
import { openChannel } from "./port-forward.js";
import { probeConfigMap, probeJob, type ProbePlan } from "./probe-job.js";
import { ignoreLoss, type Probes } from "./probes.js";

const START_TIMEOUT_MS = 180_000;
const LOOK_EVERY_MS = 2000;
const SCRIPT_FOLDER = "/logs/script";
// This is a multiple of 4, so that each piece is base64 by itself.
const PIECE_LENGTH = 256 * 1024;

/** Starts the probes' Job, and returns once they all answer. Replacement pods join too, until `signal` aborts. */
export async function launchProbes(
  cluster: Cluster,
  probes: Probes,
  plan: ProbePlan,
  signal: AbortSignal,
): Promise<void> {
  const { api } = cluster;
  const { namespace, name, runId, count, script } = plan;
  if (plan.placement.namespace !== undefined) {
    announceObject(cluster, { path: `/apis/batch/v1/namespaces/${namespace}/jobs/${name}`, runId });
    announceObject(cluster, { path: `/api/v1/namespaces/${namespace}/configmaps/${name}`, runId });
    await cluster.lease?.publish();
  }
  await api.core.createNamespacedConfigMap({ namespace, body: await probeConfigMap(plan) });
  const job = probeJob(cluster, plan);
  await fitUserTo(api, job.spec?.template.spec, signal);
  await api.batch.createNamespacedJob({ namespace, body: job });

  const labelSelector = `${RUN_LABEL}=${runId},job-name=${name}`;
  const joined = new Set<string>();
  async function join(pod: V1Pod): Promise<void> {
    const channel = await openChannel(api, pod);
    // The probe listens only once nginx does, so an answer shows that both are up.
    await channel.call("now");
    if (script) await sendScript(channel, script);
    await probes.add(channel, pod.spec?.nodeName ?? "");
    joined.add(uidOf(pod));
  }
  async function joinNewPods(): Promise<V1Pod[]> {
    const { items } = await api.core.listNamespacedPod({ namespace, labelSelector });
    const isNew = (pod: V1Pod): boolean => isReady(pod) && !pod.metadata?.deletionTimestamp && !joined.has(uidOf(pod));
    for (const pod of items.filter(isNew)) await join(pod).catch(ignoreLoss);
    return items;
  }

  const isStuck = createStuckCheck(cluster, { isPatient: false });
  async function isDecided(): Promise<boolean> {
    const pods = await joinNewPods();
    return joined.size >= count || pods.some(hasEnded) || isStuck(pods, pods.length === 0);
  }
  await waitFor(isDecided, { timeoutMs: START_TIMEOUT_MS, intervalMs: 200, signal });
  if (joined.size < count) {
    const why = await explainUnready(cluster, namespace, { labelSelector });
    throw new EnvironmentError(`The probe did not start; the --probe-* flags set its place and its images. ${why}`);
  }
  if (plan.targets.some(({ url }) => url !== undefined)) await probes.add(openLocalChannel(), undefined);

  async function keepLooking(): Promise<never> {
    for (;;) {
      await sleep(LOOK_EVERY_MS, signal);
      // The user's change may restart the API server, so its errors are ignored.
      await joinNewPods().catch((error: unknown) => describeApiError(error) ?? Promise.reject(error as Error));
    }
  }
  // If looking fails, the round goes on with the probes that it has.
  if (count > 1) void keepLooking().catch(() => undefined);
}

/** A script often holds a token, so it goes over the channel and not into a ConfigMap. */
async function sendScript(channel: Channel, { main, files }: K6Script): Promise<void> {
  const placed = (path: string): string => posix.join(SCRIPT_FOLDER, "files", path);
  const from = JSON.stringify(placed(main));
  const all = new Map(Object.entries(files).map(([path, content]) => [placed(path), content]));
  const exports = `import * as all from ${from}; export * from ${from}; export default all.default;`;
  all.set(`${SCRIPT_FOLDER}/user.js`, Buffer.from(exports).toString("base64"));
  for (const name of ["k6-wrapper.js", "k6-statuses.js"])
    all.set(`${SCRIPT_FOLDER}/${name}`, await readFile(packageFile("images/probe", name), "base64"));
  for (const [path, content] of all) {
    for (let at = 0; at <= content.length; at += PIECE_LENGTH)
      await channel.call("put", path, content.slice(at, at + PIECE_LENGTH));
  }
}
