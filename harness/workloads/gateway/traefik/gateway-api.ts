/** What Traefik needs before it reads an HTTPRoute. It is for drainlab's own cluster. */
import { waitFor } from "../../../basics/wait.js";
import { findResource } from "../../../kube/discovery.js";
import { GATEWAY_GROUP, ROUTE_NAME, type Parent } from "../../../manifests/route/route-object.js";
import type { KubeObject } from "../../../model/kubernetes/objects.js";
import { NotInstalled } from "../../copy/objects.js";
import { create } from "../shared/create.js";
import type { GatewaySite } from "../shared/gateway.js";
import { CLASS_LABEL, WEB_PORT } from "./arguments.js";

const SERVED_TIMEOUT_MS = 30_000;

/** Traefik routes nothing until it can list every one of these. */
const KINDS = [
  ["GatewayClass", "gatewayclasses", "v1"],
  ["Gateway", "gateways", "v1"],
  ["HTTPRoute", "httproutes", "v1"],
  ["GRPCRoute", "grpcroutes", "v1"],
  ["TLSRoute", "tlsroutes", "v1"],
  ["BackendTLSPolicy", "backendtlspolicies", "v1"],
  ["ReferenceGrant", "referencegrants", "v1beta1"],
] as const;

/** Definitions that accept any content. They go at the end of the round, and any that the cluster has already stay. */
export const DEFINITIONS = KINDS.map(([kind, plural, version]): KubeObject => {
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: {
      name: `${plural}.${GATEWAY_GROUP}`,
      annotations: { "api-approved.kubernetes.io": "unapproved, a stand-in for drainlab's trials" },
    },
    spec: {
      group: GATEWAY_GROUP,
      names: { kind, plural },
      scope: kind === "GatewayClass" ? "Cluster" : "Namespaced",
      versions: [{ name: version, served: true, storage: true, schema, subresources: { status: {} } }],
    },
  };
});

/** Gives the trial a GatewayClass and a Gateway of its own. @throws NotInstalled */
export async function provideGateway(site: GatewaySite): Promise<Parent> {
  const { cluster, namespace, signal } = site;
  for (const definition of DEFINITIONS) await create(definition, namespace, site);
  for (const [kind, , version] of KINDS) {
    const isServed = (): Promise<unknown> =>
      findResource(cluster.api, { apiVersion: `${GATEWAY_GROUP}/${version}`, kind }, signal);
    if (!(await waitFor(isServed, { timeoutMs: SERVED_TIMEOUT_MS, intervalMs: 250, signal })))
      throw new NotInstalled(`The cluster's Gateway API has no ${kind} at ${version}, which Traefik needs.`);
  }

  const apiVersion = `${GATEWAY_GROUP}/v1`;
  const metadata = { name: namespace, labels: { [CLASS_LABEL]: namespace } };
  const controllerName = "traefik.io/gateway-controller";
  await create({ apiVersion, kind: "GatewayClass", metadata, spec: { controllerName } }, namespace, site);
  const listeners = [
    { name: "web", port: WEB_PORT, protocol: "HTTP", allowedRoutes: { namespaces: { from: "Same" } } },
  ];
  const spec = { gatewayClassName: namespace, listeners };
  await create({ apiVersion, kind: "Gateway", metadata: { name: ROUTE_NAME }, spec }, namespace, site);
  return { gateway: { namespace, name: ROUTE_NAME } };
}
