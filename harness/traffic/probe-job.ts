import { readFile } from "node:fs/promises";
import type { V1ConfigMap, V1Container, V1Job } from "@kubernetes/client-node";
import { CONTROL_PLANE_LABEL, type Cluster } from "../cluster/cluster.js";
import { packageFile } from "../package-files.js";
import { RESTRICTED_CONTAINER, RESTRICTED_POD } from "../workload/restricted.js";
import { upstreamNames, type FlowSpec } from "./protocol.js";

export type Target = Omit<FlowSpec, "repeat">;

export async function probeConfigMap(targets: Target[]): Promise<V1ConfigMap> {
  const data = {
    "probe.cjs": await readFile(packageFile("dist/probe.cjs"), "utf8"),
    "nginx.conf": await readFile(packageFile("images/probe/nginx.conf"), "utf8"),
    "upstreams.conf": targets.flatMap(upstreamsOf).join("\n"),
  };
  return { metadata: { name: "probe" }, immutable: true, data };
}

function upstreamsOf(target: Target): string[] {
  if (!target.streams.some(({ via, connection }) => via === "proxy" && connection === "keep-alive")) return [];
  // Without max_fails=0, nginx would take the Service for dead after one failure, and invent more.
  const settings = `server ${target.service} max_fails=0; keepalive 1; keepalive_timeout 2500ms; keepalive_requests 1000000000;`;
  return upstreamNames(target).map((name) => `upstream ${name} { ${settings} }`);
}

export function probeJob(images: Cluster["image"]["podImages"], deadlineSeconds: number): V1Job {
  const container = (name: string, image: string, command: string[]): V1Container => ({
    name,
    image,
    command,
    imagePullPolicy: "IfNotPresent",
    securityContext: RESTRICTED_CONTAINER,
    // With no request, the probe falls seconds behind whenever pods start.
    resources: { requests: { cpu: "300m", memory: "64Mi" } },
    volumeMounts: [
      { name: "probe", mountPath: "/probe" },
      { name: "logs", mountPath: "/logs" },
    ],
  });
  const nginx = container("nginx", images.nginx, ["nginx", "-e", "stderr", "-c", "/probe/nginx.conf"]);
  return {
    metadata: { name: "probe" },
    spec: {
      backoffLimit: 0,
      template: {
        spec: {
          ...RESTRICTED_POD,
          restartPolicy: "Never",
          terminationGracePeriodSeconds: 1,
          nodeSelector: { [CONTROL_PLANE_LABEL]: "" },
          tolerations: [{ key: CONTROL_PLANE_LABEL, operator: "Exists" }],
          // As a sidecar, nginx ends when the probe does.
          initContainers: [{ ...nginx, restartPolicy: "Always" }],
          containers: [container("probe", images.node, ["node", "/probe/probe.cjs", "/logs", String(deadlineSeconds)])],
          volumes: [
            { name: "probe", configMap: { name: "probe" } },
            { name: "logs", emptyDir: {} },
          ],
        },
      },
    },
  };
}
