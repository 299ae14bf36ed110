import type { V1ServiceSpec } from "@kubernetes/client-node";

const TOPOLOGY_MODES = ["service.kubernetes.io/topology-mode", "service.kubernetes.io/topology-aware-hints"];

/** The setting by which a Service sends one client to only some of its pods, if it has any. */
export function pinningOf(spec: V1ServiceSpec = {}, annotations: Record<string, string> = {}): string | undefined {
  if (spec.sessionAffinity === "ClientIP") return "sessionAffinity: ClientIP";
  if (spec.internalTrafficPolicy === "Local") return "internalTrafficPolicy: Local";
  if (spec.trafficDistribution) return "trafficDistribution";
  return TOPOLOGY_MODES.some((key) => /^auto$/i.test(annotations[key] ?? "")) ? "topology-aware routing" : undefined;
}
