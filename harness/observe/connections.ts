import type { Cluster } from "../cluster/cluster.js";
import type { Recorder } from "../record/writer.js";
import { followOnNode } from "./follow.js";

// The kernel drops the events that do not fit this buffer, and conntrack then ends.
const FOLLOW_NEW = "conntrack --event --event-mask NEW --proto tcp --dst-nat --output timestamp --buffer-size 8388608";
// A line gives the original direction and then the reply's, whose source is the pod.
const NEW_EVENT = /^\[(\d+)\.(\d+) *\].* dst=(\S+) sport=(\d+) dport=(\d+) .*src=(\S+) dst=\S+ sport=\d+ dport=\d+/;

/** Parses a line of `conntrack --event`. `service` is `address:port`. */
export function connectionOf(
  line: string,
): { service: string; port: number; address: string; atMs: number } | undefined {
  const [, seconds, micros, destination, port, servicePort, address] = NEW_EVENT.exec(line) ?? [];
  if (address === undefined) return undefined;
  // The microseconds are not always padded with zeros, so they are no decimal fraction.
  const atMs = Number(seconds) * 1000 + Math.floor(Number(micros) / 1000);
  return { service: `${destination}:${servicePort}`, port: Number(port), address, atMs };
}

/**
 * A client of a Service never learns which pod it reached, but conntrack on its node knows. Records the pod of each
 * connection of the probe and nginx, until the returned function is called. Where one is missed, causes are inferred.
 */
export function observeConnections(
  cluster: Cluster,
  node: string,
  subjects: { target: { service: string }; recorder: Recorder }[],
): () => void {
  const recorders = new Map(subjects.map(({ target, recorder }) => [target.service, recorder]));
  return followOnNode(cluster, node, FOLLOW_NEW.split(" "), (line) => {
    const seen = connectionOf(line);
    if (!seen) return;
    const { service, ...connection } = seen;
    recorders.get(service)?.write("conntrack", { type: "connection", ...connection });
  });
}
