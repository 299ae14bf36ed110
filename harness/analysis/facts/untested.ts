/** What a trial of a copy must have tested before it can pass. */
import { countBy, groupBy } from "../../basics/tally.js";
import { isUpgrade, type VersionStep } from "../../model/disruptions.js";
import { protocolNameOf } from "../../model/protocols.js";
import { hasClient, hasGatewayLog, isOurStream, isSteady, keepsAliveToPod } from "../../model/streams.js";
import type { Stream, Trial, Waiver } from "../../model/trial.js";
import { VERSIONS_OF } from "../../model/versions.js";
import { hookEndOf } from "../../servers/hook.js";
import { SERVERS } from "../../servers/table.js";
import { isJob } from "../digest/client.js";
import { ofType } from "../digest/digest.js";
import type { Repeat } from "./repeats.js";
import type { Termination } from "./termination.js";
import type { TrialFacts } from "./trial-facts.js";
import { getsSignals, knownServersOf, takesScript } from "./users-pods/server.js";

// A connection that has been idle for longer has been closed.
const STILL_OPEN_MS = 2500;

export interface Untested {
  what: Waiver;
  /** Completes "Not tested: …". */
  phrase: string;
  /** What the user can change so that it is tested. */
  remedy: string;
}

const SLOW_PATH = "Name a request that takes a second or more with --slow-path";

const WHY_NO_DRAIN = {
  "head-cut": {
    phrase: "the drain, since the server dropped a request whose head was not yet whole",
    remedy: `uvicorn, which drains, and nginx on SIGTERM, which does not, both do that, and only a slow request tells them apart. ${SLOW_PATH}`,
  },
  "too-soon": {
    phrase: "the drain, since no request is known to have been answered after the signal",
    remedy: `${SLOW_PATH}, or use a hook that only sleeps and leave 5 s of the grace period after it`,
  },
  "not-held": {
    phrase: "the drain, since no request is known to have been in flight at the signal",
    remedy: `${SLOW_PATH}. A server with one worker needs a hook of 2 s or more instead, beyond any --route-lag`,
  },
};

const WHY_NO_DRAIN_OF_CLIENT = {
  phrase: "the drain, since no attempt of the client is known to have been answered after the signal",
  remedy: 'Have its lines name the "pod", and make some attempts last 2 s longer than the preStop hook',
};

function untestedDrain(terminations: Termination[]): Untested[] {
  const signalled = terminations.filter(({ step }) => step !== "power-cut");
  const seen = countBy(signalled, ({ drain }) => drain?.seen ?? "not-held");
  // A signal that came very late can let one pod answer, where the others show what the server does.
  if (signalled.length === 0 || (seen.shown ?? 0) > (seen["head-cut"] ?? 0)) return [];
  const why = seen["head-cut"] ? "head-cut" : seen["too-soon"] ? "too-soon" : "not-held";
  return [{ what: "drain", ...WHY_NO_DRAIN[why] }];
}

/** For a server that is known to cut its requests on SIGTERM, the fix is more use than a better test. */
function withKnownServer(untested: Untested, { digest }: TrialFacts): Untested {
  const { front, sharesProcesses } = knownServersOf(digest) ?? {};
  const end = front && hookEndOf(SERVERS[front.id], { signal: true, keepAlive: false });
  if (!end || !getsSignals(front) || untested.phrase !== WHY_NO_DRAIN["head-cut"].phrase) return untested;
  const { name, onSigterm, signal } = SERVERS[front.id];
  const byHook = takesScript(front, Boolean(sharesProcesses)) ? `, or end its hook with \`${end.script}\`` : "";
  const known = `This is ${name}, by ${front.by}, and on SIGTERM it ${onSigterm}. Give its image STOPSIGNAL SIG${signal}${byHook}`;
  return { ...untested, remedy: `${known}. ${SLOW_PATH} to see what is lost` };
}

/** Whether a kept-alive connection led to a pod as it began to stop, or the server allows none. */
export function sawKeptAlive({ trial, digest }: TrialFacts, terminations: Termination[]): boolean {
  const { streams } = trial.traffic;
  const closing = new Set(ofType(digest.probe, "not-kept-alive").map(({ pod }) => pod));
  return terminations.some(
    ({ pod, requests, fromMs }) =>
      closing.has(pod) ||
      requests.some(({ stream, endMs }) => keepsAliveToPod(streams[stream]) && endMs >= fromMs - STILL_OPEN_MS),
  );
}

/** `watch` only observes, and a sample app's behaviour is known, so only a copy must test these things. */
export const isCopy = ({ app, disruption }: Trial): boolean => app === "user" && disruption !== "command";

/** For the other protocols, the check `stream-open` asks for an open stream. */
export function untestedRestart({ trial, gatewayRestarts }: TrialFacts): Untested[] {
  const isHttp1 = protocolNameOf(trial.traffic.streams[0]) === "http1";
  if (!isHttp1 || gatewayRestarts.length === 0 || gatewayRestarts.some(({ wasDrained }) => wasDrained)) return [];
  const phrase = "the gateway's drain, since it is not known to have finished a request after its signal";
  return [{ what: "drain", phrase, remedy: SLOW_PATH }];
}

/** If every serving pod stopped, so did the one that a client had been sent to. */
export function didAllStop(
  { fromMs, terminations }: Repeat,
  { digest, round }: Pick<TrialFacts, "digest" | "round">,
): boolean {
  const before = ofType(digest.kubernetes, "endpoints").findLast((entry) => round.clusterTimeOf(entry) <= fromMs);
  const serving = before?.endpoints.filter(({ ready }) => ready) ?? [];
  return serving.length > 0 && serving.every(({ pod }) => terminations.some((stop) => stop.pod === pod));
}

/** The user's controller leaves no log, and may keep a client with one pod. */
function untestedController(facts: TrialFacts): Untested[] {
  const isUsed = facts.trial.traffic.streams.some(({ controller }) => controller !== undefined);
  if (!isUsed || facts.repeats.every((repeat) => didAllStop(repeat, facts))) return [];
  const phrase = "your controller, since nothing shows that it sent requests to a pod that stopped";
  return [{ what: "controller", phrase, remedy: "Replace every pod, as a rollout does" }];
}

/** In an upgrade, what one version showed says nothing about the other. */
export function untestedIn(facts: TrialFacts): Untested[] {
  const { trial, terminations } = facts;
  if (trial.disruption === "gateway-restart") return untestedRestart(facts);
  if (!isUpgrade(trial.disruption)) return [...untestedBy(terminations, facts), ...untestedController(facts)];
  const all = [...groupBy(terminations, ({ step }) => step)].flatMap(([step, own]) => {
    const version = VERSIONS_OF[step as VersionStep].stops;
    return untestedBy(own, facts).map((it) => ({ ...it, phrase: `${it.phrase} (${version} version)` }));
  });
  return all.filter((it) => it === all.find(({ what }) => what === it.what));
}

function keepAliveRemedyOf(streams: Stream[]): string {
  if (streams.some((it) => !isSteady(it) && it.connection === "keep-alive"))
    return "The server closed ours before it was stopped. Let it keep one idle for 2 s, or leave them out with --connection fresh";
  return streams.some(hasGatewayLog)
    ? `The gateway sent it no request in the ${STILL_OPEN_MS / 1000} s before it was stopped. Raise --rate`
    : "Run the trial again, which now holds one to each pod";
}

export function untestedBy(terminations: Termination[], facts: TrialFacts): Untested[] {
  const { streams } = facts.trial.traffic;
  if (!streams.some(isOurStream)) {
    // The check of the client asks for a held job itself.
    const hasAttempts = hasClient(facts.trial.traffic) && !facts.requests.some(isJob);
    return hasAttempts ? untestedDrain(terminations).map((it) => ({ ...it, ...WHY_NO_DRAIN_OF_CLIENT })) : [];
  }
  const keepsAlive = streams.some(({ connection }) => connection === "keep-alive");
  const ofKeepAlive: Untested = {
    what: "keep-alive",
    phrase: "kept-alive connections, since none is known to have been open to a stopping pod",
    remedy: keepAliveRemedyOf(streams),
  };
  const ofDrain = untestedDrain(terminations).map((it) => withKnownServer(it, facts));
  return [...ofDrain, ...(keepsAlive && !sawKeptAlive(facts, terminations) ? [ofKeepAlive] : [])];
}
