/** How many kept-alive connections a stream has. The probe and the configuration of its nginx must agree on that. */
import type { FlowSpec } from "./messages.js";

// A connection stays with one pod, so a single one could miss the pod that stops.
const CONNECTIONS_PER_POD = 4;
// Each is used at least this often, or it would be closed as idle and the stream would silently be a fresh one.
export const LONGEST_IDLE_SECONDS = 1.6;

export function connectionsPerPod({ rate, replicas }: Pick<FlowSpec, "rate" | "replicas">): number {
  return Math.max(1, Math.min(CONNECTIONS_PER_POD, Math.floor((rate * LONGEST_IDLE_SECONDS) / replicas)));
}

/**
 * nginx gives a request any of an upstream's kept-alive connections. So each connection has an upstream of its own,
 * which the probe picks by name. The spare ones are for reopening, and for when all are busy.
 */
export function upstreamNames(spec: Pick<FlowSpec, "subject" | "rate" | "replicas">): string[] {
  const count = 4 * connectionsPerPod(spec) * spec.replicas;
  return Array.from({ length: count }, (_, index) => `${spec.subject}-${index}`);
}
