import { readFile } from "node:fs/promises";
import type { V1ConfigMap, V1Container, V1Job, V1PodSpec } from "@kubernetes/client-node";
import { packageFile } from "../../basics/package-files.js";
import { CONTROL_PLANE_LABEL, type Cluster } from "../../cluster/cluster.js";
import { labelsOfRun } from "../../cluster/journal/objects.js";
import { affinityWithout } from "../../cluster/pods/affinity.js";
import { RESTRICTED_CONTAINER, RESTRICTED_POD } from "../../cluster/pods/restricted.js";
import { pathOf } from "../../model/paths.js";
import type { K6Script } from "../../scenario/k6.js";
import { upstreamNames } from "../connections.js";
import type { FlowSpec } from "../messages.js";

export type Target = Omit<FlowSpec, "repeat">;

/** Where the user wants the probe. */
export interface Placement {
  /** A namespace that exists already. */
  namespace?: string;
  labels?: Record<string, string>;
  nodeSelector?: Record<string, string>;
}

export interface ProbePlan {
  namespace: string;
  /** The name of the Job and of its ConfigMap. */
  name: string;
  runId: string;
  placement: Placement;
  targets: Target[];
  count: number;
  script: K6Script | undefined;
  /** The node that the round disrupts. */
  victim: string | undefined;
  deadlineSeconds: number;
}

// A probe that is lost with its node is replaced, up to this many times.
const MOST_REPLACEMENTS = 1000;

export async function probeConfigMap({ name, runId, targets }: ProbePlan): Promise<V1ConfigMap> {
  const data: Record<string, string> = {
    "probe.cjs": await readFile(packageFile("dist/probe.cjs"), "utf8"),
    "upstreams.conf": targets.flatMap(upstreamsOf).join("\n"),
  };
  for (const file of ["nginx.conf", "k6-copy.js", "k6-streams.js"])
    data[file] = await readFile(packageFile("images/probe", file), "utf8");
  return { metadata: { name, labels: labelsOfRun(runId) }, immutable: true, data };
}

function upstreamsOf(target: Target): string[] {
  const keptAlive = target.streams.filter(({ connection }) => connection === "keep-alive");
  if (!target.service || !keptAlive.some((stream) => pathOf(stream)?.proxy === "nginx")) return [];
  // Without max_fails=0, nginx would mark the Service as down after one failure, and fail more requests itself.
  const settings = `server ${target.service} max_fails=0; keepalive 1; keepalive_timeout 2500ms; keepalive_requests 1000000000;`;
  return upstreamNames(target).map((name) => `upstream ${name} { ${settings} }`);
}

/** A single probe runs on drainlab's control plane, which nothing disrupts. Several spread over all the nodes. */
function placeOf(cluster: Cluster, { name, count, victim, placement }: ProbePlan): Partial<V1PodSpec> {
  const isOnControlPlane = cluster.can.useEveryNode && count === 1;
  const labelSelector = { matchLabels: { "job-name": name } };
  const podAffinityTerm = { labelSelector, topologyKey: "kubernetes.io/hostname" };
  return {
    nodeSelector: placement.nodeSelector ?? (isOnControlPlane ? { [CONTROL_PLANE_LABEL]: "" } : undefined),
    tolerations: cluster.can.useEveryNode ? [{ key: CONTROL_PLANE_LABEL, operator: "Exists" }] : undefined,
    affinity: {
      nodeAffinity: victim === undefined ? undefined : affinityWithout(victim),
      podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm }] },
    },
  };
}

// A sidecar would retry the probe's requests, and hide their failures.
export const NO_MESH = { "sidecar.istio.io/inject": "false", "linkerd.io/inject": "disabled" };

export function probeJob(cluster: Cluster, plan: ProbePlan): V1Job {
  const { name, runId, count, placement, deadlineSeconds } = plan;
  const images = cluster.podImages;
  const usesK6 = plan.script !== undefined || plan.targets.some(({ engine }) => engine === "k6");
  // With no CPU request, a probe falls seconds behind whenever pods start. Probes on one machine share the request.
  const cpu = cluster.can.useEveryNode ? `${Math.round(300 / count)}m` : "300m";
  const container = (role: string, image: string, start: Pick<V1Container, "command" | "args">): V1Container => ({
    name: role,
    image,
    ...start,
    imagePullPolicy: "IfNotPresent",
    securityContext: RESTRICTED_CONTAINER,
    resources: { requests: { cpu, memory: usesK6 && role !== "nginx" ? "320Mi" : "64Mi" } },
    volumeMounts: [
      { name: "probe", mountPath: "/probe" },
      { name: "logs", mountPath: "/logs" },
    ],
  });
  const nginx = container("nginx", images.nginx, { command: ["nginx", "-e", "stderr", "-c", "/probe/nginx.conf"] });
  const k6 = container("k6", images.k6, {
    args: ["run", "--quiet", "--no-usage-report", "--address=", "/probe/k6-copy.js"],
  });
  const probe = container("probe", images.node, {
    command: ["node", "/probe/probe.cjs", "/logs", String(deadlineSeconds)],
  });
  return {
    metadata: { name, labels: labelsOfRun(runId) },
    spec: {
      parallelism: count,
      completions: count,
      backoffLimit: count > 1 ? MOST_REPLACEMENTS : 0,
      template: {
        metadata: { labels: { ...placement.labels, ...labelsOfRun(runId) }, annotations: NO_MESH },
        spec: {
          ...RESTRICTED_POD,
          ...placeOf(cluster, plan),
          restartPolicy: "Never",
          terminationGracePeriodSeconds: 1,
          // As a sidecar, nginx ends when the probe does.
          initContainers: [...(usesK6 ? [k6] : []), { ...nginx, restartPolicy: "Always" }],
          containers: [probe],
          volumes: [
            { name: "probe", configMap: { name } },
            { name: "logs", emptyDir: {} },
          ],
        },
      },
    },
  };
}
