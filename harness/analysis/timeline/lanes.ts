import { isKill } from "../../model/kubernetes/exit.js";
import type { Span } from "../facts/overload.js";
import type { Pod } from "../facts/pods.js";
import type { Measured } from "../facts/shutdown.js";

/**
 * A `stopping` pod was told to stop and has not reacted yet. A `missed-signal` one runs on with no SIGTERM in its
 * complete log. A `closed` one runs on with its listener closed.
 */
export type PhaseKind =
  "starting" | "serving" | "hook" | "stopping" | "missed-signal" | "draining" | "closed" | "ended" | "dead";

export interface PodLane {
  name: string;
  node: string | null;
  phases: (Span & { kind: PhaseKind })[];
  /** When new connections were sent to it. */
  routed: Span | null;
  /** The last part of `routed`, in which nothing listened. */
  race: Span | null;
  /** When it was told to stop, if it was in this repeat. */
  stopMs: number | null;
  exit: { atMs: number; code: number | null; wasKilled: boolean } | null;
}

type PhaseStart = [kind: PhaseKind | "gone", atMs: number | undefined];

/** `since` turns the cluster's time into the chart's, and holds it within the chart. */
export function laneOf(pod: Pod, measured: Measured | undefined, since: (atMs: number) => number): PodLane {
  const stop = measured ? stopOf(measured) : undefined;
  const goneAtMs = measured?.shutdown.goneMs === null ? undefined : pod.goneAtMs;
  const starts: PhaseStart[] = [
    ["starting", pod.createdAtMs],
    ["serving", pod.readyAtMs],
    ...(stop?.starts ?? []),
    ["gone", measured?.stop.step === "force-delete" ? stop?.exitAtMs : goneAtMs],
  ];
  const known = starts.flatMap(([kind, atMs]) => (atMs === undefined ? [] : { kind, fromMs: since(atMs) }));
  const phases = known.flatMap(({ kind, fromMs }, index) => {
    const toMs = Math.min(since(Infinity), ...known.slice(index + 1).map((later) => later.fromMs));
    return kind !== "gone" && toMs > fromMs ? { kind, fromMs, toMs } : [];
  });

  const spanOf = (fromMs: number | undefined, toMs: number): Span | null =>
    fromMs !== undefined && since(toMs) > since(fromMs) ? { fromMs: since(fromMs), toMs: since(toMs) } : null;
  const routedUntilMs = stop?.lastConnectionAtMs ?? pod.withdrawnAtMs ?? Infinity;
  const code = measured?.shutdown.exitCode ?? null;
  return {
    name: pod.name,
    node: pod.node ?? null,
    phases,
    routed: spanOf(pod.readyAtMs, routedUntilMs),
    race: spanOf(stop?.closedAtMs, stop?.lastConnectionAtMs ?? -Infinity),
    stopMs: measured ? since(measured.zeroMs) : null,
    exit:
      stop?.exitAtMs === undefined
        ? null
        : { atMs: since(stop.exitAtMs), code, wasKilled: isKill({ code: code ?? 0 }) },
  };
}

interface Stop {
  starts: PhaseStart[];
  closedAtMs: number | undefined;
  exitAtMs: number | undefined;
  lastConnectionAtMs: number | undefined;
}

function stopOf({ stop, zeroMs, shutdown }: Measured): Stop {
  const at = (ms: number | null): number | undefined => (ms === null ? undefined : zeroMs + ms);
  const [exitAtMs, lastConnectionAtMs] = [at(shutdown.exitMs), at(shutdown.routeLagMs)];
  if (stop.step === "power-cut")
    return { starts: [["dead", zeroMs]], closedAtMs: zeroMs, exitAtMs, lastConnectionAtMs };

  const wentWithNode = stop.step === "poweroff" && stop.gone && exitAtMs === undefined ? stop.toMs : undefined;
  const missedSignal = stop.logIsWhole && stop.signalAtMs === undefined;
  // A user's pod does not log its signal, so a hook that only sleeps is seen to end only by the clock.
  const afterHookMs = shutdown.hookStartMs === null ? zeroMs : (at(shutdown.hookEndMs) ?? stop.outside?.signalDueAtMs);
  return {
    starts: [
      ["stopping", zeroMs],
      ["hook", at(shutdown.hookStartMs)],
      [missedSignal ? "missed-signal" : "stopping", afterHookMs],
      ["draining", stop.signalAtMs],
      ["closed", stop.closedAtMs],
      ["ended", exitAtMs],
      ["dead", wentWithNode],
    ],
    closedAtMs: stop.closedAtMs ?? exitAtMs ?? wentWithNode,
    exitAtMs,
    lastConnectionAtMs,
  };
}
