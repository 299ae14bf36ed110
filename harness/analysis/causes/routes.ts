import type { Stream } from "../../scenario/trial.js";
import type { Connection, Digest } from "../digest.js";
import type { Pod, Pods } from "../pods.js";
import type { Request } from "../requests.js";
import { between, firstIndex, latestAt } from "../sorted.js";
import { groupBy } from "../tally.js";

// conntrack stamps an event when it prints it, which under load is after the connection has come and gone.
const EVENT_DELAY_MS = 250;
const CLOCK_STEP_MS = 2;
// A SYN that got no answer is sent again after this, and may be routed only then.
const RETRY_MS = 1000;
const CONNECT_LIMIT_MS = 5000;
// A new connection from the port of one that was reset or never answered takes over its entry, and makes no event.
const STALE_ENTRY_MS = 120_000;

export interface Route {
  pod: Pod | undefined;
  /** It was written to a connection that an earlier request had left open. */
  isReused: boolean;
}

const indexAfter = (requests: Request[], atMs: number): number => firstIndex(requests, ({ startMs }) => startMs > atMs);

const begunIn = (requests: Request[], fromMs: number, toMs: number): Request[] =>
  requests.slice(indexAfter(requests, fromMs), indexAfter(requests, toMs));

/** Returns what finds the pod that a failed request went to, where the record shows that. */
export function routerOf(digest: Digest, streams: Stream[], pods: Pods): (request: Request) => Route {
  const { requests, connections } = digest;
  const failedPorts = new Set(requests.filter(({ error }) => error !== undefined).map(({ port }) => port));
  const byPort = groupBy(
    connections.filter(({ port }) => failedPorts.has(port)),
    ({ port }) => port,
  );
  const eventOf = ({ port, startMs }: Request): Connection | undefined => {
    const event = port === undefined ? undefined : latestAt(byPort.get(port) ?? [], startMs + EVENT_DELAY_MS);
    if (!event || event.atMs >= startMs - CLOCK_STEP_MS) return event;
    const hadStopped = (pods.at(event.address, event.atMs)?.stop?.fromMs ?? Infinity) <= startMs;
    return hadStopped && event.atMs >= startMs - STALE_ENTRY_MS ? event : undefined;
  };

  // nginx does not log its own port. Its connections are those that were not the probe's, in the order of its requests.
  const proxied = requests.filter(({ stream }) => streams[stream]?.via === "proxy");
  const mayHaveRetried = requests.filter(
    ({ port, startMs, endMs, workMs, error }) =>
      port !== undefined && endMs - startMs - (error ? 0 : workMs) >= RETRY_MS,
  );
  function addressesOpenedFor({ startMs }: Request): string[] {
    const untilMs = Math.min(startMs + EVENT_DELAY_MS, proxied[indexAfter(proxied, startMs)]?.startMs ?? Infinity);
    const nearby = [
      ...begunIn(requests, startMs - EVENT_DELAY_MS, untilMs + CLOCK_STEP_MS),
      ...begunIn(mayHaveRetried, startMs - CONNECT_LIMIT_MS, startMs),
    ];
    const probes = new Set(nearby.map(({ port }) => port));
    const events = between(connections, startMs - CLOCK_STEP_MS, untilMs).filter(({ port }) => !probes.has(port));
    return [...new Set(events.map(({ address }) => address))];
  }

  function routeByTraffic(request: Request): Route {
    const { previous, port, connected, stream, startMs } = request;
    const mayBeReused = previous !== undefined && connected === true && previous.port === port;
    const opened = streams[stream]?.via === "proxy" ? addressesOpenedFor(request) : [];
    if (mayBeReused && opened.length === 0) return { pod: pods.of(previous), isReused: true };
    const address = opened.length === 1 ? opened[0] : eventOf(request)?.address;
    return { pod: address === undefined ? undefined : pods.at(address, startMs), isReused: false };
  }

  return (request) => {
    const { pod, isReused } = routeByTraffic(request);
    return { pod: pods.of(request) ?? pod, isReused };
  };
}
