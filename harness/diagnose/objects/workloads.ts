/** Finds the workloads of the events and pods that are behind a service of the log. */
import { groupBy, only } from "../../basics/tally.js";
import { finderOf, isInNamespace } from "../names.js";
import type { ServiceTraffic } from "../tally/traffic.js";
import type { Deployed } from "./deployed.js";
import type { KnownPod } from "./known-pods.js";

export interface KnownWorkload {
  name: string;
  namespace: string;
  pods: KnownPod[];
}

export interface KnownWorkloads {
  /** By the addresses of its pods, or else by the manifests, or else by its name. */
  behind(service: ServiceTraffic, deployed: Deployed | undefined, isNamed: boolean): KnownWorkload[];
  /** Those with a deletion, and with the name of no service in the log. */
  unclaimed: KnownWorkload[];
}

export const ipOf = (address: string): string => address.replace(/:\d+$/, "").replace(/^\[|\]$/g, "");

/** Another workload can have had an address at another time, so it must have answered while the pod surely had it. */
function wasAsked({ createdAtMs, deleted }: KnownPod, { answers }: ServiceTraffic["addresses"][number]): boolean {
  const toMs = deleted?.atMs ?? Infinity;
  const fromMs = createdAtMs === undefined ? toMs - 10_000 : createdAtMs + 2000;
  return answers.some((cell) => cell.lastStartMs >= fromMs && cell.firstStartMs <= toMs);
}

export function knownWorkloadsOf(known: KnownPod[], serviceNames: string[]): KnownWorkloads {
  const all = [...groupBy(known, (pod) => `${pod.namespace}/${pod.workload}`).values()].map((pods) => {
    const [{ workload: name, namespace }] = pods as [KnownPod];
    return { name, namespace, pods };
  });
  const holders = all.flatMap((workload) =>
    workload.pods.flatMap((pod) => [...pod.ips].map((ip) => ({ ip, pod, workload }))),
  );
  const [byIp, byName] = [groupBy(holders, ({ ip }) => ip), groupBy(all, ({ name }) => name)];
  const fitting = finderOf(all, (workload) => [workload]);
  const claimed = new Set(serviceNames.flatMap(fitting));

  function behind(service: ServiceTraffic, deployed: Deployed | undefined, isNamed: boolean): KnownWorkload[] {
    const asked = service.addresses.flatMap((it) =>
      (byIp.get(ipOf(it.address)) ?? []).filter(({ pod }) => wasAsked(pod, it)),
    );
    if (asked.length > 0) return [...new Set(asked.map(({ workload }) => workload))];
    const named = byName.get(deployed?.workload.name ?? "") ?? [];
    const wanted = deployed?.workload.metadata.namespace;
    const inNamespace = named.filter(({ namespace }) =>
      wanted ? namespace === wanted : deployed?.names.some((name) => isInNamespace(name, namespace, service.name)),
    );
    const found = only(inNamespace) ?? only(fitting(service.name)) ?? (isNamed && !wanted ? only(named) : undefined);
    return found ? [found] : [];
  }
  return { behind, unclaimed: all.filter((it) => !claimed.has(it) && it.pods.some(({ deleted }) => deleted)) };
}
