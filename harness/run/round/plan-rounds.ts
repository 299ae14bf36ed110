import { groupBy } from "../../basics/tally.js";
import type { Claim } from "../../claims/claim.js";
import { needsVictimNode, stepsOf, stopsNode } from "../../model/disruptions.js";
import { isSteady } from "../../model/streams.js";
import type { Trial } from "../../model/trial.js";
import type { RoundPlan } from "../../record/run-file.js";
import { TURNS_PER_CORE } from "./turns.js";

// These were measured on 2 cores. Beyond them, correct apps fail because the machine is overloaded.
const REQUESTS_PER_SECOND_PER_CORE = 120;
const PODS_PER_CORE = 12;
// Following the log of a pod takes an inotify instance. A stock Ubuntu has 128, however many cores it has.
const MAX_PODS = 32;

export const CONTROL_RATE = 5;

/** `retryRepeat` is for a second attempt that needs more repeats than the first had. */
export type Attempt = Trial & { retryRepeat?: number };

export interface Machine {
  cores: number;
  /** The number of worker nodes that can have a control. */
  workers: number;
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

function requestsPerSecond(trials: Trial[], machine: Machine): number {
  const controls = controlsFor(anyNeedsNode(trials), machine) * CONTROL_RATE;
  const rates = trials.map(({ traffic }) => traffic.rate * traffic.streams.filter(isSteady).length);
  return rates.reduce((sum, rate) => sum + rate, controls) * (trials[0]?.traffic.probes ?? 1);
}

/** Groups trials, in order, into rounds of one disruption each. A round fits the machine, or has `parallel` trials. */
export function planRounds(trials: Attempt[], machine: Machine, parallel: number | null, earlier = 0): RoundPlan[] {
  const capacity = capacityOf(machine);
  const fits = (group: Trial[]): boolean =>
    parallel === null
      ? requestsPerSecond(group, machine) <= capacity.requestsPerSecond &&
        group.reduce((pods, { settings }) => pods + settings.replicas, 0) <= capacity.pods &&
        (!mustGoTogether(group) || group.length <= machine.cores * TURNS_PER_CORE)
      : group.length <= parallel;

  const groups: Attempt[][] = [];
  for (const trial of trials) {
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

/** Plans one round for the claims that need only a namespace, and one for each disruption of a node. */
export function planClaimRounds(claims: readonly Claim[], machine: Machine, earlier: number): RoundPlan[] {
  const groups = groupBy([...claims], ({ id, needs, shares }) => (needs === "namespace" ? needs : (shares ?? id)));
  return [...groups.values()].map((group, index) => {
    const needsNode = group.some(({ needs }) => needs === "node");
    const round = roundOfControls(earlier + index + 1, needsNode, machine);
    return { ...round, claims: group.map(({ id }) => ({ id, folder: `${round.folder}/${id}` })) };
  });
}

function roundOfControls(round: number, needsNode: boolean, machine: Machine): RoundPlan {
  const folder = `round-${round}`;
  const count = controlsFor(needsNode, machine);
  const controls = Array.from({ length: count }, (_, worker) => `${folder}/control-${worker + 1}`);
  return { round, folder, trials: [], controls, requestsPerSecond: count * CONTROL_RATE };
}
