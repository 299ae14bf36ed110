import { groupBy } from "../../tally.js";
import type { Digest } from "../digest/digest.js";
import { latestAt } from "../digest/sorted.js";
import type { RoundFacts } from "./round.js";

// A pod has its address a little before we hear of it.
const ADDRESS_NEWS_MS = 1000;

/** Returns what finds the UID behind an address, with or without a port. It stays with its pod until another is given it, since routes outlive pods. */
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
