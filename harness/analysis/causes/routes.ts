import { groupBy } from "../../basics/tally.js";
import { pathOf } from "../../model/paths.js";
import { usesGateway } from "../../model/streams.js";
import type { Request } from "../../record/requests.js";
import type { Connection, Digest } from "../digest/digest.js";
import { between, firstIndex, latestAt } from "../digest/sorted.js";
import type { Pod } from "../facts/pods.js";
import { CLOCK_STEP_MS, EVENT_DELAY_MS } from "../facts/tolerances.js";
import type { TrialFacts } from "../facts/trial-facts.js";
import { UNANSWERED_ENTRY_MS } from "./rule.js";

interface Destination {
  pod: Pod | undefined;
  /** It was written to a connection that an earlier request had left open. */
  isReused: boolean;
}

/**
 * nginx does not log its own port, so its connections are those on a port that none of the probe's requests was using.
 * A request can use its port long after it began, since an unanswered SYN is sent again.
 */
function connectionsOfNginx({ requests, connections }: Digest): Connection[] {
  const lastOnPort = new Map<number | undefined, Request>();
  let index = 0;
  return connections.filter(({ port, atMs }) => {
    for (let next = requests[index]; next && next.startMs <= atMs + CLOCK_STEP_MS; next = requests[++index]) {
      lastOnPort.set(next.port, next);
    }
    return (lastOnPort.get(port)?.endMs ?? -Infinity) + EVENT_DELAY_MS < atMs;
  });
}

/** Returns a function that finds the pod that a failed request went to, if the record shows it. */
export function routerOf({ trial, digest, pods }: TrialFacts): (request: Request) => Destination {
  const { requests, connections } = digest;
  const failedPorts = new Set(requests.filter(({ error }) => error !== undefined).map(({ port }) => port));
  const onFailedPorts = connections.filter(({ port }) => failedPorts.has(port));
  const byPort = groupBy(onFailedPorts, ({ port }) => port);
  const eventOf = ({ port, startMs }: Request): Connection | undefined => {
    const event = port === undefined ? undefined : latestAt(byPort.get(port) ?? [], startMs + EVENT_DELAY_MS);
    if (!event || event.atMs >= startMs - CLOCK_STEP_MS) return event;
    // A connection that reuses the port of a reset or unanswered one takes over its entry, and causes no event.
    const hadStopped = (pods.at(event.address, event.atMs)?.stop?.fromMs ?? Infinity) <= startMs;
    return hadStopped && event.atMs >= startMs - UNANSWERED_ENTRY_MS ? event : undefined;
  };

  // On these streams, the connection that conntrack sees is nginx's and not the probe's.
  const isProxied = trial.traffic.streams
    .map(pathOf)
    .map((it) => it?.proxy === "nginx" && it.evidence.includes("conntrack"));
  const proxied = requests.filter(({ stream }) => isProxied[stream]);
  const ofNginx = connectionsOfNginx(digest);
  function addressesOpenedFor({ startMs }: Request): string[] {
    const next = proxied[firstIndex(proxied, (other) => other.startMs > startMs)];
    const untilMs = Math.min(startMs + EVENT_DELAY_MS, next?.startMs ?? Infinity);
    const events = between(ofNginx, startMs - CLOCK_STEP_MS, untilMs);
    return [...new Set(events.map(({ address }) => address))];
  }

  function routeByTraffic(request: Request): Destination {
    const { previous, port, connected, stream, startMs } = request;
    const mayBeReused = previous !== undefined && connected === true && previous.port === port;
    const opened = isProxied[stream] ? addressesOpenedFor(request) : [];
    if (mayBeReused && opened.length === 0) return { pod: pods.of(previous), isReused: true };
    const address = opened.length === 1 ? opened[0] : eventOf(request)?.address;
    return { pod: address === undefined ? undefined : pods.at(address, startMs), isReused: false };
  }

  return (request) => {
    // A gateway pools its connections, and conntrack on the probe's node does not see them.
    if (usesGateway(trial.traffic.streams[request.stream]))
      return { pod: pods.of(request), isReused: request.connected !== false };
    const { pod, isReused } = routeByTraffic(request);
    return { pod: pods.of(request) ?? pod, isReused };
  };
}
