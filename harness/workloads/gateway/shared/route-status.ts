import type { V1Condition, V1Ingress } from "@kubernetes/client-node";
import { requestJson } from "../../../kube/raw-api.js";
import { ROUTE_NAME } from "../../../manifests/route/route-object.js";
import { addressesOf } from "../../live/url-rules.js";
import type { GatewaySite } from "./gateway.js";

export interface LiveRoute {
  status?: V1Ingress["status"] & { parents?: { conditions?: V1Condition[] }[] };
}

export const readRoute = (path: string, { cluster, signal }: GatewaySite): Promise<LiveRoute> =>
  requestJson(cluster.api, path, { signal });

function describeConditions({ status }: LiveRoute): string {
  const conditions = status?.parents?.flatMap((parent) => parent.conditions ?? []) ?? [];
  if (conditions.length === 0) return "The HTTPRoute has no status, so no controller has looked at it.";
  const parts = conditions.map(({ type, status, reason, message }) =>
    status === "True" ? `${type}=True` : `${type}=${status} (${[reason, message].filter(Boolean).join(": ")})`,
  );
  return `The HTTPRoute's status: ${parts.join(", ")}.`;
}

function describeAddresses({ status }: LiveRoute): string {
  const addresses = addressesOf(status?.loadBalancer);
  return `The Ingress's status has ${addresses.length > 0 ? `the address ${addresses.join(", ")}` : "no address"}.`;
}

/** What the controller has said of the route, in its status and in its last warning. */
export async function describeRoute(path: string, site: GatewaySite): Promise<string> {
  const { cluster, namespace, route } = site;
  const live = await readRoute(path, site);
  const fieldSelector = `type=Warning,involvedObject.kind=${route.kind},involvedObject.name=${ROUTE_NAME}`;
  const warning = (await cluster.api.core.listNamespacedEvent({ namespace, fieldSelector })).items.at(-1);
  const status = route.kind === "Ingress" ? describeAddresses(live) : describeConditions(live);
  return warning ? `${status} Its last warning: ${warning.reason}: ${warning.message}` : status;
}
