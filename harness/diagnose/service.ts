/** Brings together all that is known of one service of the log. */
import { groupBy } from "../basics/tally.js";
import { bestFits, fitOf } from "./names.js";
import type { Deployed } from "./objects/deployed.js";
import type { KnownPod } from "./objects/known-pods.js";
import { ipOf } from "./pods/match.js";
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

interface Workload {
  name: string;
  namespace: string;
  pods: KnownPod[];
}

const only = <T>(items: T[]): T | undefined => (items.length === 1 ? items[0] : undefined);

const hasAddressOf = ({ addresses }: ServiceTraffic, workloads: Workload[]): Workload[] => {
  const spans = groupBy(addresses, ({ address }) => ipOf(address));
  // Another workload can have had the address at another time.
  const wasAsked = ({ ips, createdAtMs = -Infinity, deleted }: KnownPod): boolean =>
    (createdAtMs > -Infinity || deleted !== undefined) &&
    [...ips].some((ip) =>
      spans.get(ip)?.some(({ answers }) => {
        const fromMs = createdAtMs > -Infinity ? createdAtMs + 2000 : (deleted?.atMs ?? 0) - 10_000;
        return answers.some((cell) => cell.lastStartMs >= fromMs && cell.firstStartMs <= (deleted?.atMs ?? Infinity));
      }),
    );
  return workloads.filter(({ pods }) => pods.some(wasAsked));
};

function deployedByName(name: string, all: Deployed[]): Deployed | undefined {
  const fit = ({ names, workload }: Deployed): number =>
    Math.max(...names.map((own) => fitOf({ name: own, namespace: workload.metadata.namespace ?? undefined }, name)));
  return only(bestFits(all, fit));
}

/** By the addresses of its pods, or else by the manifests, or else by its name. */
function workloadsOf(service: ServiceTraffic, deployed: Deployed | undefined, all: Workload[]): Workload[] {
  const withAddress = hasAddressOf(service, all);
  const named = deployed ? all.filter(({ name }) => name === deployed.workload.name) : [];
  const inNamespace =
    only(named) ?? only(named.filter(({ namespace }) => fitOf({ name: namespace }, service.name.replaceAll(".", "-"))));
  const byName = inNamespace ?? only(bestFits(all, (workload) => fitOf(workload, service.name)));
  return withAddress.length > 0 ? withAddress : byName ? [byName] : [];
}

/** Whether each pod that stopped in the log has a deletion of that workload, and the other way round. */
function stopsTogether(service: ServiceTraffic, tries: Counter, stops: number, { pods }: Workload): boolean {
  const deleted = pods.filter(
    ({ deleted }) => deleted && tries(-Infinity, deleted.atMs) && tries(deleted.atMs, Infinity),
  );
  return deleted.length === stops && podsOf(service, tries, pods).filter((pod) => pod.deleted).length === stops;
}

export function servicesOf(
  { services, all }: Traffic,
  { known = [], deployed, isNamed, registersLate }: Given,
): Service[] {
  const workloads = [...groupBy(known, (pod) => `${pod.namespace}/${pod.workload}`).values()].map((pods) => {
    const [{ workload: name, namespace }] = pods as [KnownPod];
    return { name, namespace, pods };
  });
  const routed = services.filter(({ addresses }) => addresses.length > 0);
  const isSpokenFor = (own: Deployed): boolean => all.names.some((name) => deployedByName(name, [own]));

  return services.map((service) => {
    const tries = requestsOf(service);
    const alone = service === only(routed) ? only(deployed) : undefined;
    const named =
      deployedByName(service.name, deployed) ?? (alone && (isNamed || !isSpokenFor(alone)) ? alone : undefined);
    let own = workloadsOf(service, named, workloads);
    let pods = podsOf(
      service,
      tries,
      own.flatMap((it) => it.pods),
    );
    let guessed: Workload | undefined;
    const stops = pods.filter(({ stopped }) => stopped).length;
    if (own.length === 0 && stops > 0) {
      const free = workloads.filter((it) => !all.names.some((name) => fitOf(it, name)));
      guessed = only(free.filter((it) => stopsTogether(service, tries, stops, it)));
      if (guessed) [own, pods] = [[guessed], podsOf(service, tries, guessed.pods)];
    }
    const ofEvents = deployed.filter(({ workload }) => own.some(({ name }) => name === workload.name));
    return {
      ...service,
      tries,
      pods,
      known: own.flatMap((it) => it.pods),
      guessedWorkload: guessed && `${guessed.namespace}/${guessed.name}`,
      deployed: only(ofEvents) ?? named,
      registersLate,
    };
  });
}
