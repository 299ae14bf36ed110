import { DEFAULT_STREAMS, defaultRate, DEFAULTS } from "./defaults.js";
import type { Flags } from "./flags.js";
import { LIMITS } from "./limits.js";
import { chooseStreams, hasIngress } from "./streams.js";
import type { Stream, Traffic } from "./trial.js";

/** A scenario's `traffic`. */
export interface TrafficWish {
  streams?: Stream[];
  rate?: number;
  baseline?: number;
  routeLag?: number;
  registerLag?: number;
  slowRequest?: number;
}

export function trafficOf(wish: TrafficWish, flags: Flags, replicas: number): Traffic {
  const { engine, probes, k6Script } = flags;
  const streams = chooseStreams(wish.streams ?? DEFAULT_STREAMS, flags.vias, flags.connections);
  const ofScript: Stream[] = k6Script ? [{ via: "service", connection: "keep-alive", script: k6Script }] : [];
  const lag = {
    routeSeconds: flags.routeLag ?? wish.routeLag ?? 0,
    registerSeconds: flags.registerLag ?? wish.registerLag ?? 0,
  };
  return {
    streams: [...streams, ...ofScript],
    rate: flags.rate ?? wish.rate ?? Math.min(LIMITS.rate.max, defaultRate(replicas)),
    baselineSeconds: flags.baseline ?? wish.baseline ?? DEFAULTS.baselineSeconds,
    ...(engine === "k6" && { engine }),
    ...(probes !== undefined && probes > 1 && { probes }),
    ...(lag.routeSeconds + lag.registerSeconds > 0 && hasIngress(streams) && { lag }),
    ...(wish.slowRequest !== undefined && { slowRequestSeconds: wish.slowRequest }),
  };
}
