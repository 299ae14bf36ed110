/** What the sample worker needs beside it: its Redis, and the client that fills the queue. */
import { readFile } from "node:fs/promises";
import type { V1PodSpec } from "@kubernetes/client-node";
import { packageFile } from "../../basics/package-files.js";
import { waitFor } from "../../basics/wait.js";
import { avoidNode } from "../../cluster/pods/affinity.js";
import { fitUserTo, RESTRICTED_POD } from "../../cluster/pods/restricted.js";
import { createStuckCheck, explainUnready } from "../../cluster/pods/unready.js";
import { isReady } from "../../model/kubernetes/object-status.js";
import { APP } from "../../model/trial.js";
import { SLOW_REQUEST_MS } from "../../traffic/probe/request-mix.js";
import type { WorkloadContext, WorkloadSpec } from "../workload.js";
import { containerOf } from "./sample-app.js";

const [REDIS, LEDGER] = ["redis", "ledger"];
const REDIS_PORT = 6379;

/** Returns once Redis is ready. If it does not get ready, it returns the reason. */
export async function startQueue(
  spec: WorkloadSpec,
  { cluster, signal }: WorkloadContext,
): Promise<string | undefined> {
  const { namespace, victim, readyTimeoutSeconds } = spec;
  const { core, apps } = cluster.api;
  const [metadata, labels, labelSelector] = [{ name: REDIS }, { app: REDIS }, `app=${REDIS}`];
  const redis = {
    ...containerOf(REDIS, cluster.podImages.redis),
    command: ["redis-server", "--save", "", "--protected-mode", "no"],
    readinessProbe: { tcpSocket: { port: REDIS_PORT }, periodSeconds: 1, timeoutSeconds: 10 },
    volumeMounts: [],
  };
  const pod: V1PodSpec = { ...RESTRICTED_POD, terminationGracePeriodSeconds: 1, containers: [redis] };
  if (victim !== undefined) avoidNode(victim, pod);
  await fitUserTo(cluster.api, pod, signal);

  const data = { "ledger.js": await readFile(packageFile("dist/apps/node/ledger.cjs"), "utf8") };
  await core.createNamespacedConfigMap({ namespace, body: { metadata: { name: LEDGER }, immutable: true, data } });
  await core.createNamespacedService({
    namespace,
    body: { metadata, spec: { selector: labels, ports: [{ port: REDIS_PORT }] } },
  });
  const template = { metadata: { labels }, spec: pod };
  await apps.createNamespacedDeployment({
    namespace,
    body: { metadata, spec: { selector: { matchLabels: labels }, template } },
  });

  const isStuck = createStuckCheck(cluster, { isPatient: false });
  let isUp = false;
  async function isDecided(): Promise<boolean> {
    const { items } = await core.listNamespacedPod({ namespace, labelSelector });
    return (isUp = items.some(isReady)) || isStuck(items, false);
  }
  await waitFor(isDecided, { timeoutMs: readyTimeoutSeconds * 1000, intervalMs: 500, signal });
  return isUp ? undefined : `Its Redis did not start. ${await explainUnready(cluster, namespace, { labelSelector })}`;
}

export async function ledgerPod({ traffic }: WorkloadSpec, { cluster, signal }: WorkloadContext): Promise<V1PodSpec> {
  const jobMs = traffic.slowRequestSeconds === undefined ? SLOW_REQUEST_MS : traffic.slowRequestSeconds * 1000;
  const program = { command: ["node", "/app/ledger.js"], env: [{ name: "JOB_MS", value: String(jobMs) }] };
  const pod = {
    ...RESTRICTED_POD,
    containers: [{ ...containerOf(LEDGER, cluster.podImages.node), ...program }],
    volumes: [{ name: APP, configMap: { name: LEDGER } }],
  };
  await fitUserTo(cluster.api, pod, signal);
  return pod;
}
