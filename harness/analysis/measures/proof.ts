import type { Proof } from "../../model/result.js";
import { isSteady } from "../../model/streams.js";
import type { Trial } from "../../model/trial.js";
import { largest } from "../../tally.js";
import { sawKeptAlive, type Untested } from "../checks/untested.js";
import type { Digest } from "../digest/digest.js";
import type { Repeat } from "../facts/repeats.js";
import type { Termination } from "../facts/terminations.js";
import { untestedIngress } from "./url-route.js";

const CONFIDENCE = 0.95;

/** What happened to go untested, where no rule asks for it: with a sample app, under `watch`, or in a power cut. */
function leftToChance(trial: Trial, digest: Digest, terminations: Termination[]): (string | false)[] {
  const { streams, engine } = trial.traffic;
  const isWatched = trial.disruption === "command";
  const keepsAlive = streams.some(({ connection }) => connection === "keep-alive");
  const cannotTell = isWatched && keepsAlive && !(digest.connections.length > 0 && engine !== "k6");
  const isRuled = trial.app === "user" && !isWatched;
  return [
    terminations.every(({ inFlight, step }) => (isRuled ? step === "power-cut" : inFlight.length === 0)) &&
      (isWatched
        ? "the drain, since no request is known to have been in flight at the signal (--slow-path keeps some in flight)"
        : "the drain, since no request was in flight at the signal"),
    !(isRuled && keepsAlive) &&
      !sawKeptAlive(trial, digest, terminations) &&
      (cannotTell
        ? "that a kept-alive connection led to a stopping pod, which is likely but could not be seen here"
        : "kept-alive connections, since none was open to a stopping pod"),
  ];
}

/** What a pass shows, and what it does not. Failures come in bursts, so the sample is the repeat and not the request. */
export function proofOf(trial: Trial, repeats: Repeat[], digest: Digest, waived: Untested[]): Proof {
  const { streams } = trial.traffic;
  const terminations = repeats.flatMap((repeat) => repeat.terminations);
  // --max-errors lets a trial pass that lost requests.
  const isClean = repeats.every(({ losses }) => losses.length === 0);
  const inFlight = terminations.flatMap((termination) => termination.inFlight);
  const delayed = new Set(terminations.flatMap(({ drain }) => drain?.delayed ?? []));
  const unaided = inFlight.filter((request) => !delayed.has(request));
  const untested = [
    ...waived.map(({ phrase }) => phrase),
    ...(terminations.length > 0
      ? leftToChance(trial, digest, terminations)
      : ["the stopping of its own pods, since none was replaced"]),
    !streams.some((it) => isSteady(it) && it.connection === "fresh") && "new connections, since no stream opened any",
    untestedIngress(streams, trial.workload),
  ].filter((phrase) => phrase !== false);
  return {
    inFlightAtSignal: inFlight.length,
    ...(unaided.length < inFlight.length && { heldAtSignal: inFlight.length - unaided.length }),
    longestRequestMs: largest(unaided.map(({ startMs, endMs }) => endMs - startMs)),
    lossChanceBelow: isClean ? 1 - (1 - CONFIDENCE) ** (1 / repeats.length) : 1,
    untested,
  };
}
