/** Brings together all that is known of one service of the log. */
import { groupBy, only } from "../basics/tally.js";
import { finderOf } from "./names.js";
import type { Deployed } from "./objects/deployed.js";
import type { KnownPod } from "./objects/known-pods.js";
import { knownWorkloadsOf, type KnownWorkload } from "./objects/workloads.js";
import { deletionsInLog } from "./pods/deletions.js";
import { podsOf, requestsOf, type Pod } from "./pods/pods.js";
import type { Counter } from "./tally/counter.js";
import type { ServiceTraffic, Traffic } from "./tally/traffic.js";

/** What the user gave beside the log. */
export interface Given {
  /** Undefined if no events and no pods were given. */
  known: KnownPod[] | undefined;
  deployed: Deployed[];
  /** Whether the user has picked the workload. */
  isNamed: boolean;
  /** Whether the gateway adds pods apart from removing them, as a cloud's balancer does. */
  registersLate: boolean;
}

export interface Service extends ServiceTraffic {
  tries: Counter;
  pods: Pod[];
  /** The pods of its workloads in the events and pods. */
  known: KnownPod[];
  /** Set if only the times of its deletions tie that workload to the service. */
  guessedWorkload?: string;
  deployed: Deployed | undefined;
  registersLate: boolean;
}

/** A workload with another name must have this share of its deletions this shortly before a pod falls silent. */
const TOGETHER = { share: 0.75, withinMs: 15_000 };
/** With more to choose from, some would fit by chance. */
const MOST_GUESSES = 100;

function stopsTogether(service: ServiceTraffic, tries: Counter, stops: number, { pods }: KnownWorkload): boolean {
  const inLog = deletionsInLog(pods, tries);
  const needed = TOGETHER.share * Math.max(stops, inLog.length);
  const isClose = ({ deleted, lastMs }: Pod): boolean => lastMs - (deleted?.[0].atMs ?? -Infinity) <= TOGETHER.withinMs;
  return Math.min(stops, inLog.length) >= needed && podsOf(service, tries, pods).filter(isClose).length >= needed;
}

export function servicesOf(
  { services, all }: Traffic,
  { known = [], deployed, isNamed, registersLate }: Given,
): Service[] {
  const workloads = knownWorkloadsOf(known, all.names);
  const fitting = finderOf(deployed, ({ names, workload }) =>
    names.map((name) => ({ name, namespace: workload.metadata.namespace })),
  );
  const byName = groupBy(deployed, ({ workload }) => workload.name);
  // One workload and one service belong together whatever their names, unless the workload is another service's.
  const isFree = isNamed || !all.names.some((name) => fitting(name).length > 0);
  const alone = isFree ? only(services.filter(({ addresses }) => addresses.length > 0)) : undefined;

  return services.map((service) => {
    const tries = requestsOf(service);
    const named = only(fitting(service.name)) ?? (service === alone ? only(deployed) : undefined);
    const behind = workloads.behind(service, named, isNamed);
    const podsIn = (some: KnownWorkload[]): KnownPod[] => some.flatMap(({ pods }) => pods);
    const pods = podsOf(service, tries, podsIn(behind));
    const stops = pods.filter(({ stopped }) => stopped).length;
    const mayGuess = behind.length === 0 && stops > 0 && workloads.unclaimed.length <= MOST_GUESSES;
    const guessed = mayGuess
      ? only(workloads.unclaimed.filter((it) => stopsTogether(service, tries, stops, it)))
      : undefined;
    const own = guessed ? [guessed] : behind;
    const ofEvents = own.flatMap(({ name, namespace }) =>
      (byName.get(name) ?? []).filter(({ workload }) => (workload.metadata.namespace ?? namespace) === namespace),
    );
    return {
      ...service,
      tries,
      pods: guessed ? podsOf(service, tries, guessed.pods) : pods,
      known: podsIn(own),
      guessedWorkload: guessed && `${guessed.namespace}/${guessed.name}`,
      deployed: only(ofEvents) ?? named,
      registersLate,
    };
  });
}
