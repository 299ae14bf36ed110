import type { Settings } from "../../model/trial.js";
import { graceSecondsOf } from "../findings/grace.js";
import type { Span } from "./overload.js";
import type { RoundFacts } from "./round.js";
import type { Termination } from "./terminations.js";

/** When each container ended: a moment by the runtime's word, and a whole second by the API's. The earliest comes first. */
export function exitTimesOf({ exits = [] }: Termination): (Span & { code: number })[] {
  return exits
    .flatMap(({ code, atMs, finishedAt = "" }) => {
      const fromMs = atMs ?? Date.parse(finishedAt);
      return Number.isNaN(fromMs) ? [] : { code, fromMs, toMs: atMs ?? fromMs + 1000 };
    })
    .sort((a, b) => a.fromMs - b.fromMs);
}

/** How long it had from `graceFromMs`, which a node's shutdown budget can shorten. Undefined where nothing waits for it. */
export function allowedMsOf(stop: Termination, settings: Settings, { cluster }: RoundFacts): number | undefined {
  if (stop.step === "force-delete" || stop.step === "power-cut") return undefined;
  const graceSeconds = graceSecondsOf(stop, settings);
  if (stop.step !== "poweroff" || cluster?.shutdownGraceSeconds === undefined) return graceSeconds * 1000;
  const critical = cluster.shutdownGraceCriticalSeconds ?? 0;
  return Math.min(graceSeconds, stop.isCritical ? critical : cluster.shutdownGraceSeconds - critical) * 1000;
}
