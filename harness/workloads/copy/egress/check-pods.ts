/** Starts the pods of `images/egress/check.cjs`. They are Jobs, since the shipped roles may create no bare pod. */
import { readFile } from "node:fs/promises";
import type { V1Job, V1Pod, V1PodSpec } from "@kubernetes/client-node";
import { EnvironmentError } from "../../../basics/errors.js";
import { packageFile } from "../../../basics/package-files.js";
import { waitFor } from "../../../basics/wait.js";
import type { Cluster } from "../../../cluster/cluster.js";
import { labelsOfRun } from "../../../cluster/journal/objects.js";
import { fitUserTo, RESTRICTED_CONTAINER, RESTRICTED_POD } from "../../../cluster/pods/restricted.js";
import { explainUnready, createStuckCheck } from "../../../cluster/pods/unready.js";
import { ignoreMissing } from "../../../kube/api.js";
import { hasEnded } from "../../../model/kubernetes/object-status.js";

/** The policy blocks the first port for the copy's namespace. The second stays open, to show that the server is up. */
export const PORTS = { closedPort: 8080, openPort: 8081 };
export const ROLE_LABEL = "drainlab/check";

const START_TIMEOUT_MS = 180_000;
const LIFETIME_SECONDS = 900;
// A mesh would carry their connections through a proxy, on other ports.
const NO_MESH = {
  labels: { "sidecar.istio.io/inject": "false", "istio.io/dataplane-mode": "none" },
  annotations: { "linkerd.io/inject": "disabled" },
};

export interface CheckSite {
  cluster: Cluster;
  runId: string;
  nodeSelector: Record<string, string> | undefined;
  signal: AbortSignal;
}

interface CheckPod {
  namespace: string;
  name: string;
  role: "server" | "before" | "after";
  /** The address of the server pod. */
  address?: string;
  /** Names to look up. */
  hosts?: string[];
}

export interface Report {
  found: "open" | "closed" | "closed-late" | "no-server";
  addresses?: Record<string, string[]>;
}

async function jobOf({ name, role, address, hosts }: CheckPod, site: CheckSite): Promise<V1Job> {
  const task = { role, address, hosts, ...PORTS, reportTo: "/dev/termination-log" };
  const container = {
    name: "check",
    image: site.cluster.podImages.node,
    imagePullPolicy: "IfNotPresent",
    command: ["node", "-e", await readFile(packageFile("images/egress/check.cjs"), "utf8")],
    env: [{ name: "DRAINLAB_CHECK", value: JSON.stringify(task) }],
    resources: { requests: { cpu: "50m", memory: "32Mi" } },
    securityContext: RESTRICTED_CONTAINER,
  };
  const spec: V1PodSpec = {
    ...RESTRICTED_POD,
    nodeSelector: site.nodeSelector,
    containers: [container],
    restartPolicy: "Never",
    terminationGracePeriodSeconds: 1,
  };
  await fitUserTo(site.cluster.api, spec, site.signal);
  const labels = { ...labelsOfRun(site.runId), ...NO_MESH.labels, [ROLE_LABEL]: role };
  const template = { metadata: { ...NO_MESH, labels }, spec };
  return {
    metadata: { name, labels: labelsOfRun(site.runId) },
    spec: { backoffLimit: 0, activeDeadlineSeconds: LIFETIME_SECONDS, template },
  };
}

async function start<T>(pod: CheckPod, site: CheckSite, read: (pod: V1Pod) => T | undefined): Promise<T> {
  const { cluster, signal } = site;
  const { namespace, name } = pod;
  await cluster.api.batch.createNamespacedJob({ namespace, body: await jobOf(pod, site) });
  const labelSelector = `job-name=${name}`;
  const isStuck = createStuckCheck(cluster, { isPatient: false });
  let result: T | undefined;
  async function isDecided(): Promise<boolean> {
    const { items } = await cluster.api.core.listNamespacedPod({ namespace, labelSelector });
    result = items[0] && read(items[0]);
    return result !== undefined || items.some(hasEnded) || isStuck(items, items.length === 0);
  }
  await waitFor(isDecided, { timeoutMs: START_TIMEOUT_MS, intervalMs: 250, signal });
  if (result !== undefined) return result;
  throw new EnvironmentError(
    "The copy was not created: a pod that checks the network policy did not run. " +
      `--probe-image and --probe-node-selector set its image and its node. ${await explainUnready(cluster, namespace, { labelSelector })}`,
  );
}

/** Returns the server pod's address. */
export function startServer(namespace: string, site: CheckSite): Promise<string> {
  return start({ namespace, name: "drainlab-check-server", role: "server" }, site, ({ status }) =>
    status?.phase === "Running" ? status.podIP : undefined,
  );
}

function reportOf({ status }: V1Pod): Report | undefined {
  const exit = status?.containerStatuses?.find(({ name }) => name === "check")?.state?.terminated;
  try {
    return exit?.exitCode === 0 ? (JSON.parse(exit.message ?? "") as Report) : undefined;
  } catch {
    return undefined;
  }
}

export async function runClient(pod: CheckPod, site: CheckSite): Promise<Report> {
  const report = await start(pod, site, reportOf);
  const { namespace, name } = pod;
  await site.cluster.api.batch
    .deleteNamespacedJob({ namespace, name, propagationPolicy: "Background" })
    .catch(ignoreMissing);
  return report;
}
