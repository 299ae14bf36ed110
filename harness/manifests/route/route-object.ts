import type { KubeObject } from "../../model/kubernetes/objects.js";
import { NO_DNS } from "./annotations.js";
import type { RoutePlan } from "./plan-route.js";

export const GATEWAY_GROUP = "gateway.networking.k8s.io";
export const ROUTE_NAME = "drainlab";

/** No resolver answers for a name under `.test`, and no two trials share a namespace. */
export const hostOfRoute = (namespace: string): string => `${namespace}.drainlab.test`;

/** What is to serve the route. A class with no IngressClass object is named by an annotation. */
export type Parent = { ingressClass: string; hasObject: boolean } | { gateway: { namespace: string; name: string } };

/** Every default is written out, since drainlab's own definitions of the Gateway API have no schema to fill them in. */
export function routeObject({ backend, annotations, rules }: RoutePlan, host: string, parent: Parent): KubeObject {
  const { service: name, port } = backend;
  const metadata = { name: ROUTE_NAME, annotations: { ...annotations, ...NO_DNS } };
  if ("gateway" in parent) {
    const spec = {
      parentRefs: [{ group: GATEWAY_GROUP, kind: "Gateway", ...parent.gateway }],
      hostnames: [host],
      rules: rules.map(({ paths, fields }) => ({
        ...fields,
        matches: paths.map(({ value, isExact }) => ({ path: { type: isExact ? "Exact" : "PathPrefix", value } })),
        backendRefs: [{ group: "", kind: "Service", name, port, weight: 1 }],
      })),
    };
    return { apiVersion: `${GATEWAY_GROUP}/v1`, kind: "HTTPRoute", metadata, spec };
  }

  const paths = rules
    .flatMap((rule) => rule.paths)
    .map(({ value, isExact }) => ({
      path: value,
      pathType: isExact ? "Exact" : "Prefix",
      backend: { service: { name, port: { number: port } } },
    }));
  const { ingressClass, hasObject } = parent;
  if (!hasObject) Object.assign(metadata.annotations, { "kubernetes.io/ingress.class": ingressClass });
  const spec = { ingressClassName: hasObject ? ingressClass : undefined, rules: [{ host, http: { paths } }] };
  return { apiVersion: "networking.k8s.io/v1", kind: "Ingress", metadata, spec };
}
