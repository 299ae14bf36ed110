/** What is in the namespace of a trial's Traefik. Like Traefik's Helm chart, it has one replica and surges by one. */
import { readFile } from "node:fs/promises";
import type { V1Container, V1PodSpec } from "@kubernetes/client-node";
import { packageFile } from "../../../basics/package-files.js";
import { CONTROL_PLANE_LABEL } from "../../../cluster/cluster.js";
import { avoidNode } from "../../../cluster/pods/affinity.js";
import { fitUserTo, RESTRICTED_CONTAINER, RESTRICTED_POD } from "../../../cluster/pods/restricted.js";
import type { TraefikSettings } from "../../../model/gateway.js";
import type { ControllerRef, KubeObject } from "../../../model/kubernetes/objects.js";
import { needsTap } from "../../../scenario/requests.js";
import { NO_MESH } from "../../../traffic/control/probe-job.js";
import { TAP_PORT } from "../../../traffic/tap/tap.js";
import type { GatewaySite } from "../shared/gateway.js";
import { PING_PORT, traefikArguments, WEB_PORT } from "./arguments.js";

export const TRAEFIK: ControllerRef = { kind: "Deployment", name: "traefik" };

const { name } = TRAEFIK;
const labels = { app: name };
const FOLDER = "/drainlab";
const CHARTS_GRACE_SECONDS = 60;

/** It always outlasts Traefik's own timeouts, so that those alone decide how it stops. */
export function graceSecondsOf({ requestAcceptGraceTimeout = 0, graceTimeOut = 10 }: TraefikSettings = {}): number {
  return Math.max(CHARTS_GRACE_SECONDS, Math.ceil(requestAcceptGraceTimeout + graceTimeOut) + 10);
}

/** Traefik reads its file as a template, so only a plain host name may go into it. */
function hostFor({ requests }: GatewaySite): string | undefined {
  return /^[\w.:[\]-]+$/.exec(requests[0]?.headers.host ?? "")?.[0];
}

function podOf(site: GatewaySite): V1PodSpec {
  const { cluster, namespace, spec, requests, nodeSelector } = site;
  const container = (name: string, image: string, rest: Partial<V1Container>): V1Container => ({
    name,
    image,
    imagePullPolicy: "IfNotPresent",
    securityContext: RESTRICTED_CONTAINER,
    resources: { requests: { cpu: "25m", memory: "64Mi" } },
    volumeMounts: [{ name: "files", mountPath: FOLDER }],
    ...rest,
  });
  const hasTap = needsTap(requests, site.traffic.streams);
  const tap = container("tap", cluster.podImages.node, {
    command: ["node", `${FOLDER}/tap.cjs`],
    restartPolicy: "Always",
  });
  const traefik = container(name, cluster.podImages.traefik, {
    command: ["traefik"],
    args: traefikArguments(spec, namespace, hostFor(site) && `${FOLDER}/host.yaml`),
    env: hasTap ? [{ name: "HTTP_PROXY", value: `socks5://127.0.0.1:${TAP_PORT}` }] : [],
    // It answers a ping before it has read any route, so one answer is not enough.
    readinessProbe: {
      httpGet: { path: "/ping", port: PING_PORT },
      periodSeconds: 2,
      successThreshold: 2,
      timeoutSeconds: 10,
    },
  });
  const isOnControlPlane = cluster.can.useEveryNode;
  return {
    ...RESTRICTED_POD,
    automountServiceAccountToken: true,
    serviceAccountName: name,
    terminationGracePeriodSeconds: graceSecondsOf(spec.traefik),
    // Nothing disrupts drainlab's control plane.
    nodeSelector: isOnControlPlane ? { [CONTROL_PLANE_LABEL]: "" } : nodeSelector,
    tolerations: isOnControlPlane ? [{ key: CONTROL_PLANE_LABEL, operator: "Exists" }] : undefined,
    initContainers: hasTap ? [tap] : [],
    containers: [traefik],
    volumes: [{ name: "files", configMap: { name } }],
  };
}

export async function traefikObjects(site: GatewaySite): Promise<KubeObject[]> {
  const pod = podOf(site);
  if (site.victim !== undefined) avoidNode(site.victim, pod);
  await fitUserTo(site.cluster.api, pod, site.signal);
  const middlewares = { host: { headers: { customRequestHeaders: { Host: hostFor(site) } } } };
  const data = {
    "host.yaml": JSON.stringify({ http: { middlewares } }),
    "tap.cjs": await readFile(packageFile("dist/tap.cjs"), "utf8"),
  };
  const spec = {
    replicas: 1,
    selector: { matchLabels: labels },
    strategy: { type: "RollingUpdate", rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } },
    template: { metadata: { labels, annotations: NO_MESH }, spec: pod },
  };
  const metadata = { name };
  return [
    { apiVersion: "v1", kind: "ServiceAccount", metadata },
    { apiVersion: "v1", kind: "ConfigMap", metadata, immutable: true, data },
    { apiVersion: "v1", kind: "Service", metadata, spec: { selector: labels, ports: [{ port: WEB_PORT }] } },
    { apiVersion: "apps/v1", kind: "Deployment", metadata, spec },
  ];
}
