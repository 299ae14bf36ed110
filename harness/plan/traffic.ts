import { LIMITS } from "../input/limits.js";
import { chooseStreams, hasIngress } from "../model/streams.js";
import type { Stream, Traffic } from "../model/trial.js";
import { DEFAULT_STREAMS, defaultRate, DEFAULTS } from "../scenario/defaults.js";
import type { Flags } from "./options/flags.js";

/** A scenario's `traffic`. */
export interface RequestedTraffic {
  streams?: Stream[];
  rate?: number;
  baseline?: number;
  routeLag?: number;
  registerLag?: number;
  slowRequest?: number;
}

export function trafficOf(wish: RequestedTraffic, flags: Flags, replicas: number): Traffic {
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
