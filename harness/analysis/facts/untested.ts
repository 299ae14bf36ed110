/** What a trial of a copy must have tested before it can pass. */
import { countBy, groupBy } from "../../basics/tally.js";
import { isUpgrade, type VersionStep } from "../../model/disruptions.js";
import { isOurStream, isSteady } from "../../model/streams.js";
import type { Trial, Waiver } from "../../model/trial.js";
import { VERSIONS_OF } from "../../model/versions.js";
import { ofType } from "../digest/digest.js";
import type { Termination } from "./termination.js";
import type { TrialFacts } from "./trial-facts.js";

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

function untestedDrain(terminations: Termination[]): Untested[] {
  const signalled = terminations.filter(({ step }) => step !== "power-cut");
  const seen = countBy(signalled, ({ drain }) => drain?.seen ?? "not-held");
  // A signal that came very late can let one pod answer, where the others show what the server does.
  if (signalled.length === 0 || (seen.shown ?? 0) > (seen["head-cut"] ?? 0)) return [];
  const why = seen["head-cut"] ? "head-cut" : seen["too-soon"] ? "too-soon" : "not-held";
  return [{ what: "drain", ...WHY_NO_DRAIN[why] }];
}

/** Whether a kept-alive connection led to a pod as it began to stop, or the server allows none. */
export function sawKeptAlive({ trial, digest }: TrialFacts, terminations: Termination[]): boolean {
  const { streams } = trial.traffic;
  const closing = new Set(ofType(digest.probe, "not-kept-alive").map(({ pod }) => pod));
  return terminations.some(
    ({ pod, requests, fromMs }) =>
      closing.has(pod) ||
      requests.some(
        ({ stream, endMs }) => streams[stream]?.connection === "keep-alive" && endMs >= fromMs - STILL_OPEN_MS,
      ),
  );
}

/** `watch` only observes, and a sample app's behaviour is known, so only a copy must test these things. */
export const isCopy = ({ app, disruption }: Trial): boolean => app === "user" && disruption !== "command";

/** In an upgrade, what one version showed says nothing about the other. */
export function untestedIn(facts: TrialFacts): Untested[] {
  const { trial, terminations } = facts;
  if (trial.disruption === "gateway-restart") return [];
  if (!isUpgrade(trial.disruption)) return untestedBy(terminations, facts);
  const all = [...groupBy(terminations, ({ step }) => step)].flatMap(([step, own]) => {
    const version = VERSIONS_OF[step as VersionStep].stops;
    return untestedBy(own, facts).map((it) => ({ ...it, phrase: `${it.phrase} (${version} version)` }));
  });
  return all.filter((it) => it === all.find(({ what }) => what === it.what));
}

export function untestedBy(terminations: Termination[], facts: TrialFacts): Untested[] {
  const { streams } = facts.trial.traffic;
  if (!streams.some(isOurStream)) return [];
  const keepsAlive = streams.some(({ connection }) => connection === "keep-alive");
  const ofKeepAlive: Untested = {
    what: "keep-alive",
    phrase: "kept-alive connections, since none is known to have been open to a stopping pod",
    remedy: streams.every(isSteady)
      ? "Run the trial again, which now holds one to each pod"
      : "The server closed ours before it was stopped. Let it keep one idle for 2 s, or leave them out with --connection fresh",
  };
  return [...untestedDrain(terminations), ...(keepsAlive && !sawKeptAlive(facts, terminations) ? [ofKeepAlive] : [])];
}
