/** The one fix for everything that a known server loses as it stops. */
import { largest } from "../../../basics/tally.js";
import { inManifest, type Fix, type FixChange } from "../../../model/fixes/fix.js";
import { signalTimeOf, sleepSecondsOf } from "../../../model/hook-time.js";
import type { PreStop } from "../../../model/trial.js";
import { BEHIND_SECONDS, hookEndOf, hookLine, marksStop, type HookEnd } from "../../../servers/hook.js";
import type { Recognised } from "../../../servers/recognise.js";
import { SERVERS } from "../../../servers/table.js";
import {
  closingSecondsFor,
  LEAST_DRAIN_SECONDS,
  SLACK_SECONDS,
  USUAL_REQUEST_SECONDS,
} from "../../../servers/server.js";
import { getsSignals, takesScript, type KnownServers } from "../../facts/users-pods/server.js";
import type { Evidence } from "../evidence.js";
import { showedNoSign } from "../missed-signal.js";
import { graceChange, waitChange } from "../pod-changes.js";
import { protocolHandlerOf } from "../protocols/handlers.js";
import {
  GRACE_MARGIN_SECONDS,
  hasBrokenHook,
  isOrderly,
  keepsHook,
  SHORTEST_SLEEP_SECONDS,
  timingOf,
} from "../timing.js";
import { needsOf, type Needs } from "./needs.js";

interface Plan {
  /** The end of its hook. */
  end: HookEnd | undefined;
  /** The changes to the server itself. */
  own: FixChange[];
  /** Completes "… needs …". */
  steps: string[];
}

interface Times {
  /** What the longest request takes. */
  requestSeconds: number;
  /** What the server may take after its signal. */
  drainSeconds: number;
}

function timesOf({ terminations, losses }: Evidence, front: Recognised): Times {
  const requests = [...terminations.flatMap((stop) => stop.requests), ...losses.map(({ request }) => request)];
  const longest = largest(requests.map(({ workMs }) => workMs)) / 1000;
  const requestSeconds = Math.max(USUAL_REQUEST_SECONDS, Math.round(longest));
  const closing = SERVERS[front.id].closesAfterSignal ? closingSecondsFor(requestSeconds) : 0;
  const drainSeconds = Math.max(LEAST_DRAIN_SECONDS, Math.ceil(longest) + Math.max(closing, GRACE_MARGIN_SECONDS));
  return { requestSeconds, drainSeconds };
}

function planFor(found: Recognised, needs: Needs, { sharesProcesses }: KnownServers, times: Times): Plan {
  const server = SERVERS[found.id];
  const canRun = takesScript(found, sharesProcesses);
  const keepAlive = needs.keepAlive && (canRun || !marksStop(server)) ? server.keepAlive : undefined;
  const drain = needs.drain ? server.drain?.(times.drainSeconds, times.requestSeconds) : undefined;
  const stopSignal = { where: `in the Dockerfile of ${server.name}'s image`, code: `STOPSIGNAL SIG${server.signal}` };
  return {
    end: canRun ? hookEndOf(server, needs, times.requestSeconds) : undefined,
    own: [needs.signal && !canRun ? stopSignal : undefined, drain, keepAlive].filter((it) => it !== undefined),
    steps: [
      ...(keepAlive || (drain && needs.keepAlive && !server.keepAlive)
        ? ["end kept-alive connections with an answer"]
        : []),
      ...(needs.signal ? [`stop ${server.name} with SIG${server.signal}`] : []),
      ...(drain ? ["let it finish its requests"] : []),
    ],
  };
}

/** A script that starts the server may not pass a flag on, so the manifest has to start the server itself. */
function withFlagEdit(change: FixChange, { id, container }: Recognised): FixChange {
  const { takesFlags, program } = SERVERS[id];
  const isInManifest = takesFlags && program?.test(container.command ?? "");
  return isInManifest ? { ...change, edits: [{ kind: "args", args: [change.code] }] } : change;
}

function hookChanges(
  wait: number | undefined,
  end: HookEnd | undefined,
  container: string,
  evidence: Evidence,
): FixChange[] {
  const ofWait = wait === undefined ? [] : [waitChange(wait, evidence)];
  if (!end) return ofWait;
  const script = { kind: "hook-script", script: end.script } as const;
  if (keepsHook(evidence)) return [...ofWait, inManifest("at the end of the preStop hook", end.script, script)];
  const seconds = wait ?? sleepSecondsOf(evidence.settings) ?? 0;
  const line = hookLine(seconds, end, "sleep" in (evidence.settings.preStop ?? {}));
  return [inManifest(`in the container ${container}`, line, { kind: "wait", seconds }, script)];
}

const hookOf = ({ container }: Recognised, { trial }: Evidence): PreStop | null =>
  trial.workload?.outline?.containers.find(({ name }) => name === container.name)?.preStop ?? null;

/** Undefined if its `present` hook does all of that. */
function behindChange(
  { container: { name } }: Recognised,
  present: PreStop | null,
  seconds: number,
  end: HookEnd | undefined,
): FixChange | undefined {
  if (!end && signalTimeOf({ preStop: present }).signalMs >= seconds * 1000) return undefined;
  // A hook that does more than wait may be what stops the server, so it stays.
  const isKept = present !== null && sleepSecondsOf({ preStop: present }) === undefined;
  const line = end
    ? hookLine(seconds, end, "sleep" in (present ?? {}))
    : `lifecycle: { preStop: { ${present && "exec" in present ? "exec: null, " : ""}sleep: { seconds: ${seconds} } } }`;
  const edit = { kind: "hook-behind", container: name, seconds, script: end?.script } as const;
  if (!isKept) return inManifest(`in the container ${name}`, line, edit);
  const around = [`sleep ${seconds}`, "…", ...(end ? [end.script] : [])].join("; ");
  return inManifest(`around what the preStop hook of ${name} does now`, around, edit);
}

const listed = (steps: string[]): string =>
  steps.length > 1 ? `${steps.slice(0, -1).join(", ")}, and ${steps.at(-1)}` : (steps[0] ?? "");

/** Undefined if the server is not known, or if what went wrong is not the way in which it stops. */
export function knownServerFix(evidence: Evidence): Fix | undefined {
  const { servers, terminations, settings } = evidence;
  const isOwn = terminations.every(isOrderly) && !hasBrokenHook(evidence) && !protocolHandlerOf(evidence);
  if (!servers || !isOwn) return undefined;
  const { front, behind } = servers;
  const server = SERVERS[front.id];

  const times = timesOf(evidence, front);
  const { drainSeconds } = times;
  const needs = needsOf(front, settings.preStop, evidence);
  const needsBehind = behind && { ...needsOf(behind, hookOf(behind, evidence), evidence), keepAlive: false };
  // Neither a hook nor STOPSIGNAL gets past a program that keeps the signal to itself.
  if ((needs.signal && !getsSignals(front)) || (behind && needsBehind?.signal && !getsSignals(behind)))
    return undefined;
  const first = planFor(front, needs, servers, times);
  const second = behind && needsBehind && planFor(behind, needsBehind, servers, times);

  const timing = timingOf(evidence);
  const wait = timing.sleepSeconds ?? (settings.preStop ? undefined : SHORTEST_SLEEP_SECONDS);
  const present = signalTimeOf(settings).signalMs / 1000;
  const toldSeconds =
    (wait === undefined ? present : wait + (keepsHook(evidence) ? present : 0)) + (first.end?.seconds ?? 0);
  const lastSeconds = toldSeconds + (behind ? BEHIND_SECONDS : 0);
  const ofBehind = behind && behindChange(behind, hookOf(behind, evidence), lastSeconds, second?.end);
  const ownSeconds = largest([front, behind].map((it) => (it && SERVERS[it.id].waitsSeconds) ?? 0));
  // What a server took while a connection held it, or while it had no signal, is not what it will take once mended.
  const measured = needs.keepAlive || terminations.some(showedNoSign) ? 0 : (timing.graceSeconds ?? 0);
  const graceSeconds = Math.max(measured, Math.ceil(lastSeconds + Math.max(ownSeconds, drainSeconds) + SLACK_SECONDS));
  const needsGrace = graceSeconds > settings.graceSeconds;

  const steps = [
    ...(wait === undefined ? [] : ["wait until the routes have gone"]),
    ...first.steps,
    ...(ofBehind ? [`keep ${SERVERS[behind.id].name} for ${BEHIND_SECONDS} s longer`] : []),
    ...(second?.steps ?? []),
    ...(needsGrace
      ? [
          ownSeconds > drainSeconds
            ? `make the grace period outlast its own timeout of ${ownSeconds} s`
            : "leave time for the longest request",
        ]
      : []),
  ];
  if (steps.length === 0) return undefined;
  const ofServers = [...first.own.map((change) => withFlagEdit(change, front)), ...(second?.own ?? [])];
  const lead =
    needs.signal || needs.drain || wait !== undefined
      ? `By default, on SIGTERM ${server.name} ${server.onSigterm}. So`
      : `For ${server.name},`;
  return {
    advice: `${lead} ${listed(steps)}`,
    changes: [
      ...hookChanges(wait, first.end, front.container.name, evidence),
      ...(ofBehind ? [ofBehind] : []),
      ...(needsGrace ? [graceChange(graceSeconds)] : []),
      ...ofServers.map((change) => ({ ...change, isPlaceFirst: true })),
    ],
  };
}
