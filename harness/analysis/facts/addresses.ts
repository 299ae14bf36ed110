import { groupBy } from "../../basics/tally.js";
import type { Digest } from "../digest/digest.js";
import { latestAt } from "../digest/sorted.js";
import type { RoundFacts } from "./round.js";

// A pod has its address a little before the watch reports it.
const ADDRESS_NEWS_MS = 1000;

/** Finds a pod's UID by address. Routes outlive pods, so an address stays with its pod until another pod gets it. */
export function addressBookOf(
  { kubernetes }: Digest,
  { clusterTimeOf }: RoundFacts,
): (address: string, atMs: number) => string | undefined {
  const given = kubernetes.flatMap((entry) =>
    entry.type === "pod" && entry.address ? { atMs: clusterTimeOf(entry), address: entry.address, pod: entry.pod } : [],
  );
  const owners = groupBy(given, ({ address }) => address);
  const hostOf = (address: string): string =>
    /^\[(.*)\]:\d+$|^([^:]*):\d+$/.exec(address)?.slice(1).join("") ?? address;
  return (address, atMs) => latestAt(owners.get(hostOf(address)) ?? [], atMs + ADDRESS_NEWS_MS)?.pod;
}
