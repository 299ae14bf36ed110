import { largest } from "../../basics/tally.js";
import { describeProtocol } from "../../model/protocols.js";
import type { Proof } from "../../model/result.js";
import { isOurStream, opensConnections } from "../../model/streams.js";
import { isJob } from "../digest/client.js";
import type { Termination } from "../facts/termination.js";
import type { TrialFacts } from "../facts/trial-facts.js";
import { isCopy, sawKeptAlive, untestedRestart, type Untested } from "../facts/untested.js";
import { untestedIngress } from "./url-route.js";

const CONFIDENCE = 0.95;

/** What went untested where no checker requires it: with a sample app, under `watch`, or in a power cut. */
function untestedByChance(facts: TrialFacts, terminations: Termination[]): (string | false)[] {
  const { trial, digest } = facts;
  const { streams, engine } = trial.traffic;
  if (streams.length === 0)
    return ["whether any job or request is lost, since nothing was sent (--client-command tests that)"];
  const isIdle = terminations.every(({ inFlight }) => inFlight.length === 0);
  if (!streams.some(isOurStream))
    return [!isCopy(trial) && isIdle && "the drain, since no attempt is known to have been open at the signal"];
  const isWatched = trial.disruption === "command";
  const keepsAlive = streams.some(({ connection }) => connection === "keep-alive");
  const cannotTell = isWatched && keepsAlive && !(digest.connections.length > 0 && engine !== "k6");
  return [
    (isCopy(trial) && !facts.requests.some(({ phase }) => phase === "lasting")
      ? terminations.every(({ step }) => step === "power-cut")
      : isIdle) &&
      (isWatched
        ? "the drain, since no request is known to have been in flight at the signal (--slow-path keeps some in flight)"
        : "the drain, since no request was in flight at the signal"),
    !(isCopy(trial) && keepsAlive) &&
      !sawKeptAlive(facts, terminations) &&
      (cannotTell
        ? "that a kept-alive connection led to a stopping pod, which is likely but could not be seen here"
        : "kept-alive connections, since none was open to a stopping pod"),
  ];
}

/** What a pass shows, and what it does not. Failures come in bursts, so each repeat is one sample. */
export function proofOf(facts: TrialFacts, waived: Untested[]): Proof {
  const { trial, repeats } = facts;
  const { streams } = trial.traffic;
  const terminations = repeats.flatMap((repeat) => repeat.terminations);
  // --max-errors lets a trial pass that lost requests.
  const isClean = repeats.every(({ losses }) => losses.length === 0);
  const inFlight = [...terminations, ...facts.gatewayRestarts].flatMap((stop) => stop.inFlight);
  const delayed = new Set(terminations.flatMap(({ drain }) => drain?.delayed ?? []));
  const unaided = inFlight.filter((request) => !delayed.has(request));
  const ours = streams.filter(isOurStream);
  const hasJobs = facts.requests.some(isJob);
  const untested = [
    ...waived.map(({ phrase }) => phrase),
    ...(terminations.length > 0
      ? untestedByChance(facts, terminations)
      : ["the stopping of its own pods, since none was replaced"]),
    ...(isCopy(trial) ? [] : untestedRestart(facts).map(({ phrase }) => phrase)),
    ours.length > 0 && !streams.some(opensConnections) && "new connections, since no stream opened any",
    ours.length > 0 && untestedIngress(streams, trial.workload),
  ].filter((phrase) => phrase !== false);
  return {
    covers: [
      ...new Set(streams.map((it) => (hasJobs && !isOurStream(it) ? "the client's jobs" : describeProtocol(it)))),
    ],
    inFlightAtSignal: inFlight.length,
    ...(unaided.length < inFlight.length && { heldAtSignal: inFlight.length - unaided.length }),
    longestRequestMs: largest(unaided.map(({ startMs, endMs, phase }) => (phase === "lasting" ? 0 : endMs - startMs))),
    lossChanceBelow: isClean && streams.length > 0 ? 1 - (1 - CONFIDENCE) ** (1 / repeats.length) : 1,
    untested,
  };
}
