/** Lets a trial's Traefik read the trial's namespace, and no other. */
import { readFile } from "node:fs/promises";
import { parseAllDocuments } from "yaml";
import { packageFile } from "../../../basics/package-files.js";
import { hasStatus, type Api } from "../../../kube/api.js";
import { requestJson } from "../../../kube/raw-api.js";
import { GATEWAY_GROUP } from "../../../manifests/route/route-object.js";
import type { KubeObject } from "../../../model/kubernetes/objects.js";
import type { GatewaySite } from "../shared/gateway.js";
import { TRAEFIK } from "./objects.js";

const apiGroup = "rbac.authorization.k8s.io";
const apiVersion = `${apiGroup}/v1`;

/** `rbac/gateway.yaml` has this role, so that an account which may not create roles can still bind it. */
const SHIPPED_ROLE = "drainlab-traefik";

export async function hasShippedRole(api: Api, signal: AbortSignal): Promise<boolean> {
  return requestJson(api, `/apis/${apiVersion}/clusterroles/${SHIPPED_ROLE}`, { signal }).then(
    () => true,
    (error: unknown) => (hasStatus(error, 404) || hasStatus(error, 403) ? false : Promise.reject(error as Error)),
  );
}

async function shippedRules(): Promise<unknown[]> {
  const documents = parseAllDocuments(await readFile(packageFile("rbac/gateway.yaml"), "utf8"));
  const objects = documents.map((it) => it.toJS() as KubeObject);
  return objects.find(({ metadata }) => metadata.name === SHIPPED_ROLE)?.rules as unknown[];
}

// Only drainlab's own cluster has routes other than a plain Ingress, and their providers need these too.
const OF_THE_GATEWAY_API = { apiGroups: [GATEWAY_GROUP], resources: ["*"], verbs: ["get", "list", "watch", "update"] };
const CLUSTER_WIDE = [
  { apiGroups: [""], resources: ["namespaces"], verbs: ["list", "watch"] },
  { apiGroups: ["networking.k8s.io"], resources: ["ingressclasses"], verbs: ["list", "watch"] },
  { ...OF_THE_GATEWAY_API, resources: ["gatewayclasses", "gatewayclasses/status"] },
];

/** The objects for the trial's namespace. `home` is Traefik's own. */
export async function rolesFor(home: string, { cluster, spec, signal }: GatewaySite): Promise<KubeObject[]> {
  const metadata = { name: home };
  const subjects = [{ kind: "ServiceAccount", name: TRAEFIK.name, namespace: home }];
  const binding = (kind: string, role: string, name = home): KubeObject => {
    return { apiVersion, kind, metadata, subjects, roleRef: { apiGroup, kind: role, name } };
  };
  if (spec.route !== "ingress") {
    return [
      { apiVersion, kind: "Role", metadata, rules: [...(await shippedRules()), OF_THE_GATEWAY_API] },
      binding("RoleBinding", "Role"),
      { apiVersion, kind: "ClusterRole", metadata, rules: CLUSTER_WIDE },
      binding("ClusterRoleBinding", "ClusterRole"),
    ];
  }
  if (await hasShippedRole(cluster.api, signal)) return [binding("RoleBinding", "ClusterRole", SHIPPED_ROLE)];
  return [{ apiVersion, kind: "Role", metadata, rules: await shippedRules() }, binding("RoleBinding", "Role")];
}
