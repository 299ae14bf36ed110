import { groupBy } from "../../basics/tally.js";
import type { Claim } from "../../claims/claim.js";
import type { FreeRoom } from "../../cluster/nodes/free-room.js";
import { needsVictimNode, stepsOf, stopsNode } from "../../model/disruptions.js";
import { besideTrials, sumOfFootprints, type Footprint } from "../../model/room.js";
import { hasClient, isSteady } from "../../model/streams.js";
import type { Trial } from "../../model/trial.js";
import type { TrialInput } from "../../plan/inputs.js";
import type { RoundPlan } from "../../record/run-file.js";
import { checkFitsAlone, fitsIn } from "./fit.js";
import { CLAIM_FOOTPRINT, footprintOf } from "./footprint.js";
import { requestedBy } from "./resource-requests.js";
import { TURNS_PER_CORE } from "./turns.js";

// These were measured on 2 cores. Beyond them, correct apps fail because the machine is overloaded.
const REQUESTS_PER_SECOND_PER_CORE = 120;
const PODS_PER_CORE = 12;
// Larger rounds have not been measured, and after a drain one worker has all of these pods.
const MAX_PODS = 32;
// What the pods of Kubernetes and of drainlab request on a worker.
const SYSTEM_CORES = 0.3;

export const CONTROL_RATE = 5;

/** `retryRepeat` is for a second attempt that needs more repeats than the first had. `input` is for a user's workload. */
export type Attempt = Trial & { retryRepeat?: number; input?: TrialInput };

export interface Machine {
  cores: number;
  /** The number of worker nodes that can have a control. */
  workers: number;
  /** What is free on the machine that the nodes share. A user's cluster has no such machine. */
  free?: FreeRoom;
}

export function capacityOf({ cores }: Machine): { requestsPerSecond: number; pods: number } {
  return { requestsPerSecond: cores * REQUESTS_PER_SECOND_PER_CORE, pods: Math.min(MAX_PODS, cores * PODS_PER_CORE) };
}

/** There is one control on each worker that stays up. */
const controlsFor = (needsNode: boolean, { workers }: Machine): number => Math.max(0, workers - (needsNode ? 1 : 0));

const anyNeedsNode = (trials: Trial[]): boolean => trials.some(({ disruption }) => needsVictimNode(disruption));

// Powering off a node disrupts every trial of the round at once, so they cannot take turns.
const mustGoTogether = (trials: Trial[]): boolean =>
  trials.some(({ disruption }) => stepsOf(disruption).some(stopsNode));

/** A pod of the Node sample is known to start cheaply, so it counts as half of any other. */
const turnsOf = (trials: Trial[]): number =>
  trials.reduce((sum, { app, traffic }) => sum + (app === "node" && !traffic.gateway ? 0.5 : 1), 0);

function requestsPerSecond(trials: Trial[], machine: Machine): number {
  const controls = controlsFor(anyNeedsNode(trials), machine) * CONTROL_RATE;
  const rates = trials.map(({ traffic }) => traffic.rate * traffic.streams.filter(isSteady).length);
  return rates.reduce((sum, rate) => sum + rate, controls) * (trials[0]?.traffic.probes ?? 1);
}

function footprintOfRound(trials: Attempt[], machine: Machine): Footprint {
  const usesK6 = trials.some(({ traffic }) => traffic.engine === "k6" || traffic.streams.some(({ script }) => script));
  const beside = besideTrials(controlsFor(anyNeedsNode(trials), machine), trials[0]?.traffic.probes, usesK6);
  return sumOfFootprints([beside, ...trials.map((trial) => footprintOf(trial, trial.input, machine.workers))]);
}

/** Each node of drainlab's cluster offers the whole machine. A user's cluster has room that drainlab does not know. */
function canBeScheduled(trials: Attempt[], machine: Machine): boolean {
  const { cores, free, workers } = machine;
  if (!free) return true;
  const asked = requestedBy(
    trials.map(({ input }) => input),
    workers,
  );
  const nodes = controlsFor(anyNeedsNode(trials), machine);
  return asked.cores <= nodes * (cores - SYSTEM_CORES) && asked.memoryMib <= free.memoryMib;
}

/**
 * Groups trials, in order, into rounds of one disruption each. A round fits the machine's cores, or has `parallel`
 * trials. Either way it fits what is free. @throws EnvironmentError if one trial alone does not.
 */
export function planRounds(trials: Attempt[], machine: Machine, parallel: number | null, earlier = 0): RoundPlan[] {
  const capacity = capacityOf(machine);
  const fits = (group: Attempt[]): boolean =>
    suitsCores(group) && canBeScheduled(group, machine) && fitsIn(machine.free, footprintOfRound(group, machine));
  const suitsCores = (group: Trial[]): boolean =>
    parallel === null
      ? requestsPerSecond(group, machine) <= capacity.requestsPerSecond &&
        group.reduce(
          (pods, { settings, traffic }) =>
            pods + settings.replicas + (traffic.gateway ? 1 : 0) + (hasClient(traffic) ? 2 : 0),
          0,
        ) <= capacity.pods &&
        (!mustGoTogether(group) || turnsOf(group) <= machine.cores * TURNS_PER_CORE)
      : group.length <= parallel;

  const groups: Attempt[][] = [];
  for (const trial of trials) {
    checkFitsAlone(trial.id, machine.free, footprintOfRound([trial], machine));
    const group = groups.findLast(
      ([first]) => first?.disruption === trial.disruption && first.outOfService === trial.outOfService,
    );
    if (group && fits([...group, trial])) group.push(trial);
    else groups.push([trial]);
  }

  return groups.map((group, index) => {
    const round = roundOfControls(earlier + index + 1, anyNeedsNode(group), machine);
    // The number separates names that differ only in case, which would be one folder on macOS.
    const planned = group.map(({ id, variant, retryRepeat }, place) => ({
      id,
      folder: `${round.folder}/${place + 1}-${variant.slice(0, 100)}`,
      ...(retryRepeat !== undefined && { repeat: retryRepeat }),
    }));
    return { ...round, trials: planned, requestsPerSecond: requestsPerSecond(group, machine) };
  });
}

/** Plans one round for the claims that need only a namespace, and one for each disruption of a node, or more to fit. */
export function planClaimRounds(claims: readonly Claim[], machine: Machine, earlier: number): RoundPlan[] {
  const needsNode = (group: Claim[]): boolean => group.some(({ needs }) => needs === "node");
  const footprint = (group: Claim[]): Footprint =>
    sumOfFootprints([besideTrials(controlsFor(needsNode(group), machine)), ...group.map(() => CLAIM_FOOTPRINT)]);

  const groups: Claim[][] = [];
  for (const alike of groupBy(claims, ({ id, needs, shares }) =>
    needs === "namespace" ? needs : (shares ?? id),
  ).values()) {
    let group: Claim[] | undefined;
    for (const claim of alike) {
      checkFitsAlone(claim.id, machine.free, footprint([claim]));
      if (group && fitsIn(machine.free, footprint([...group, claim]))) group.push(claim);
      else groups.push((group = [claim]));
    }
  }
  return groups.map((group, index) => {
    const round = roundOfControls(earlier + index + 1, needsNode(group), machine);
    return { ...round, claims: group.map(({ id }) => ({ id, folder: `${round.folder}/${id}` })) };
  });
}

function roundOfControls(round: number, needsNode: boolean, machine: Machine): RoundPlan {
  const folder = `round-${round}`;
  const count = controlsFor(needsNode, machine);
  const controls = Array.from({ length: count }, (_, worker) => `${folder}/control-${worker + 1}`);
  return { round, folder, trials: [], controls, requestsPerSecond: count * CONTROL_RATE };
}
