import type { V1Service } from "@kubernetes/client-node";
import { startsTraefik } from "../model/gateway.js";
import { protocolOf } from "../model/protocols.js";
import type { Traffic } from "../model/trial.js";

/**
 * Tells drainlab's Traefik to speak HTTP/2 to the pods, if the streams do. It reads the annotation for an Ingress, and
 * the port for an HTTPRoute.
 */
export function markedForGateway<Service extends Pick<V1Service, "metadata" | "spec">>(
  service: Service,
  port: number,
  traffic: Pick<Traffic, "streams" | "gateway"> | undefined,
): Service {
  if (!traffic || !startsTraefik(traffic) || protocolOf(traffic.streams[0]).wire !== "http2") return service;
  const { metadata, spec } = service;
  const annotations = { ...metadata?.annotations, "traefik.ingress.kubernetes.io/service.serversscheme": "h2c" };
  const ports = spec?.ports?.map((it) => (it.port === port ? { ...it, appProtocol: "kubernetes.io/h2c" } : it));
  return { ...service, metadata: { ...metadata, annotations }, spec: { ...spec, ports } };
}
