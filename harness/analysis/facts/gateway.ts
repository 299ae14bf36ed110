/** What became of the gateway that drainlab started for a trial. */
import { groupBy } from "../../basics/tally.js";
import { protocolOf } from "../../model/protocols.js";
import { hasGatewayLog } from "../../model/streams.js";
import type { Stream } from "../../model/trial.js";
import { isCounted, type Request } from "../../record/requests.js";
import { ofType, type Digest } from "../digest/digest.js";
import type { Span } from "./overload.js";
import type { RoundFacts } from "./round.js";
import { cameJustBefore } from "./termination.js";
import { CONNECTING_MS, ROUTE_LAG_MS } from "./tolerances.js";

/** The span runs from the command until the routes to the old pods have gone. */
export interface GatewayRestart extends Span {
  repeat: number;
  /** The old pods that had traffic just before they stopped, and were seen to go. */
  stopped: number;
  /** The requests that were in progress at those pods as they began to stop. */
  inFlight: Request[];
  /** Whether one of those succeeded well after its pod had begun to stop. */
  wasDrained: boolean;
}

// The gateway has no hook, so by then it has had its signal.
const SIGNALLED_MS = 500;

export function gatewayRestartsOf({ harness, gateway, requests }: Digest, round: RoundFacts): GatewayRestart[] {
  const injections = ofType(harness, "injected").filter(({ step }) => step === "gateway-restart");
  const byPod = groupBy(injections.length > 0 ? requests.filter(isCounted) : [], ({ gatewayPod }) => gatewayPod);
  return injections.map((injection) => {
    const { repeat, seq } = injection;
    const stopping = gateway.filter((it) => it.repeat === repeat && (it.deleting || it.gone));
    const stops = [...groupBy(stopping, ({ pod }) => pod)].flatMap(([pod, [first, ...later]]) => {
      const [atMs, own] = [first ? round.clusterTimeOf(first) : 0, byPod.get(pod) ?? []];
      const hadTraffic = own.some(({ startMs, endMs }) => cameJustBefore(startMs, endMs, atMs));
      const hasGone = (later.at(-1) ?? first)?.gone;
      const inFlight = own.filter(({ startMs, endMs }) => startMs <= atMs && endMs >= atMs);
      const wasDrained = inFlight.some(({ error, endMs }) => !error && endMs >= atMs + SIGNALLED_MS);
      return hadTraffic && hasGone ? { inFlight, wasDrained } : [];
    });
    const settlement = ofType(harness, "settlement").find((it) => it.seq > seq);
    const toMs = settlement ? round.clusterTimeOf(settlement) + ROUTE_LAG_MS : Infinity;
    return {
      repeat,
      fromMs: round.clusterTimeOf(injection),
      toMs,
      stopped: stops.length,
      inFlight: stops.flatMap(({ inFlight }) => inFlight),
      wasDrained: stops.some(({ wasDrained }) => wasDrained),
    };
  });
}

export const isInRestart = (restarts: GatewayRestart[], { startMs, endMs }: Request): boolean =>
  restarts.some(({ fromMs, toMs }) => endMs >= fromMs && startMs <= toMs);

/** Whether the request broke off at drainlab's gateway, which never logged it. No pod of the workload can cause that. */
export function brokeAtGateway({ error, gatewayPod, startMs, endMs }: Request, stream: Stream | undefined): boolean {
  if (!hasGatewayLog(stream) || gatewayPod !== undefined || error === undefined) return false;
  // In HTTP/2, Traefik has no limit on connecting to a pod that has gone, and logs nothing until that ends.
  const mayAwaitPod = protocolOf(stream).wire === "http2" && error === "TIMEOUT" && endMs - startMs > CONNECTING_MS;
  return !mayAwaitPod && !protocolOf(stream).isStatus(error);
}
