import { isKindCluster } from "../../../cluster/cluster.js";
import { opensAll, type Destination } from "../../../manifests/egress/destinations.js";
import { bringsOwnNetwork } from "../../../provision/kind-config.js";
import { describeRefused, nameRefused, withConfinement } from "./blocked.js";
import type { CheckSite } from "./check-pods.js";
import { confineByPolicy } from "./enforcement.js";
import { raiseFirewall } from "./firewall.js";
import { resolveDestinations } from "./peers.js";

export interface Confinement {
  /** Adds to the reason that a trial cannot go on, where the confinement may be behind it. */
  explain(this: void, reason: string): Promise<string>;
  /** Describes the connections that the copy has been refused so far, if they are known. */
  refusals(this: void): Promise<string | undefined>;
}

/**
 * Lets new pods in `namespace` reach nothing outside it but `destinations`. Returns undefined if those are `all`.
 * @throws EnvironmentError or InputError if it cannot, and the copy must then not be created.
 */
export async function confine(
  namespace: string,
  destinations: readonly Destination[],
  site: CheckSite & { observing: AbortSignal; blockedInPlan?: string },
): Promise<Confinement | undefined> {
  if (opensAll(destinations)) return undefined;
  const { cluster, signal } = site;
  const wanted = { namespace, ...(await resolveDestinations(cluster.api, destinations, signal)) };
  // A network plugin of the user's choosing may take its packets past the nodes' firewall.
  const read =
    isKindCluster(cluster) && !bringsOwnNetwork(cluster.state.spec)
      ? await raiseFirewall(cluster, wanted, site)
      : await confineByPolicy(wanted, site);
  const refused = async (): Promise<string[] | undefined> =>
    read ? nameRefused(cluster.api, namespace, await read()) : undefined;
  return {
    explain: async (reason) => withConfinement(reason, await refused(), site.blockedInPlan),
    refusals: async () => describeRefused((await refused()) ?? []),
  };
}
