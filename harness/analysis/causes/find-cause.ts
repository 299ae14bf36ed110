import type { Symptom } from "../../model/paths.js";
import { LOSS } from "../../model/protocols.js";
import type { Basis, Cause } from "../../model/result.js";
import { usesGateway } from "../../model/streams.js";
import type { Request } from "../../record/requests.js";
import { brokeAtGateway, isInRestart } from "../facts/gateway.js";
import type { Pod } from "../facts/pods.js";
import type { TrialFacts } from "../facts/trial-facts.js";
import { appError, cutAtExit, cutBeforeExit, errorWhileStopping, idleCloseRace, killed } from "./connected.js";
import { routerOf } from "./routes.js";
import { crashedNear, type Case, type Match, type Rule } from "./rule.js";
import { symptomsOf } from "./symptom.js";
import {
  nodeUnreachable,
  noReadyEndpoint,
  notListeningYet,
  notRegisteredYet,
  routedAfterClose,
} from "./unconnected.js";

/** A failed request, and why it failed. */
export interface Failure {
  request: Request;
  cause: Cause;
  basis: Basis;
  symptom: Symptom | undefined;
  /** The pod that it went to, or the only one that it can have gone to. */
  pod: Pod | undefined;
}

/** These rules are for a request that reached no pod. */
const SERVICE_RULES: [Cause, (facts: Omit<Case, "pod">) => Match][] = [
  ["no-ready-endpoint", noReadyEndpoint],
  ["not-registered-yet", notRegisteredYet],
];

// Where several match one pod equally well, the first is the cause.
const POD_RULES: [Cause, Rule][] = [
  ["node-unreachable", nodeUnreachable],
  ["killed", killed],
  ["cut-in-flight", cutAtExit],
  ["routed-after-close", routedAfterClose],
  ["not-listening-yet", notListeningYet],
  ["idle-close-race", idleCloseRace],
  ["cut-in-flight", cutBeforeExit],
  ["error-while-stopping", errorWhileStopping],
  ["app-error", appError],
];

/** Returns a function that finds the cause of a failed request. It does not consider overload. */
export function causeFinderOf(trialFacts: TrialFacts): (request: Request) => Failure {
  const { trial, pods, round, gatewayRestarts } = trialFacts;
  const routeOf = routerOf(trialFacts);
  const candidates = new Map<number, Pod[]>();

  /** The pods that stop in a repeat, and those that serve in it and stop later or never. */
  function candidatesIn(repeat: number): Pod[] {
    const found =
      candidates.get(repeat) ?? pods.all.filter(({ stop }) => !stop || [repeat, repeat + 1].includes(stop.repeat));
    candidates.set(repeat, found);
    return found;
  }

  function explain(request: Request, symptom: Symptom | undefined): Failure {
    const { pod: known, isReused } = routeOf(request);
    // If the path reports that it had no pod, that is as certain as a pod's name.
    const basis = known || (symptom === "no-route" && request.target === "") ? "observed" : "inferred";
    const failure = (cause: Cause, pod = known): Failure => ({ request, cause, basis, symptom, pod });
    if (request.error === LOSS.idGap) return failure("not-resumed");
    if (symptom === undefined) return failure("unexplained");

    const facts = { request, symptom, isReused, isKnown: known !== undefined, pods, trial, round };
    const ofService = SERVICE_RULES.find(([, rule]) => rule(facts));
    if (ofService) return failure(ofService[0]);

    const reachable = known ? [known] : candidatesIn(request.repeat);
    const matches = reachable.flatMap((pod) => bestMatch({ ...facts, pod }));
    const strength = matches.some(({ match }) => match === "fits") ? "fits" : "may";
    // To a client a crash looks like a stop, and it is as likely as a cause that only may fit.
    const mayBeCrash = symptom !== "status" && reachable.some((pod) => crashedNear(pod, request));
    if (strength === "may" && mayBeCrash) return failure("unexplained");
    const best = matches.filter(({ match }) => match === strength).sort((a, b) => a.rank - b.rank);
    const [first] = best;
    // If two pods fit with different causes, choosing one would be a guess.
    if (!first || (strength === "fits" && best.some(({ cause }) => cause !== first.cause)))
      return failure("unexplained");
    return failure(first.cause, best[1]?.cause === first.cause ? undefined : first.pod);
  }

  function findCause(request: Request): Failure {
    const symptoms = symptomsOf(request, trial.traffic.streams[request.stream]);
    if (symptoms.length < 2) return explain(request, symptoms[0]);
    const [first, ...others] = symptoms
      .map((symptom) => explain(request, symptom))
      .filter(({ cause }) => cause !== "unexplained");
    return first && others.every(({ cause }) => cause === first.cause) ? first : explain(request, undefined);
  }

  return (request) => {
    const found = findCause(request);
    const stream = trial.traffic.streams[request.stream];
    if (!usesGateway(stream) || !isInRestart(gatewayRestarts, request)) return found;
    if (brokeAtGateway(request, stream)) return { ...found, cause: "gateway-restarted", basis: "observed" };
    // A new pod of the gateway can have no routes yet, though the workload's pods were ready all along.
    const hasNoOtherCause = found.cause === "unexplained" || found.cause === "not-registered-yet";
    return hasNoOtherCause ? { ...found, cause: "gateway-restarted", basis: "inferred" } : found;
  };
}

function bestMatch(facts: Case): { pod: Pod; cause: Cause; match: Match; rank: number } | [] {
  const matches = POD_RULES.map(([cause, rule], rank) => ({ pod: facts.pod, cause, match: rule(facts), rank }));
  return matches.find(({ match }) => match === "fits") ?? matches.find(({ match }) => match === "may") ?? [];
}
