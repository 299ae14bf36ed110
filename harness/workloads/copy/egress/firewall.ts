/** Confines a copy on drainlab's own cluster. */
import { EnvironmentError } from "../../../basics/errors.js";
import { allEnded, sleep } from "../../../basics/wait.js";
import { runOnNode, type Cluster } from "../../../cluster/cluster.js";
import { announceConfinement, loadRules, readRefused } from "./nodes.js";
import { openingsOf } from "./openings.js";
import { DNS, MESHES, peersOfHosts, type Allowed, type Peer } from "./peers.js";
import type { Opening } from "./rules.js";

const LOOK_EVERY_MS = 2000;

/** Looks hosts up on a node, as the cluster's DNS does. A node knows names that this machine may not know. */
async function lookUp(cluster: Cluster, { hosts }: Allowed, signal: AbortSignal): Promise<Peer[]> {
  const addresses: Record<string, string[]> = {};
  for (const { host } of hosts) {
    // getent exits 2 for a name that it does not find.
    const command = ["sh", "-c", 'getent ahostsv4 "$1" || [ $? = 2 ]', "sh", host];
    const lines = await runOnNode(cluster, cluster.nodes[0]?.name ?? "", command, { signal, timeoutMs: 120_000 });
    addresses[host] = lines.match(/^\S+/gm) ?? [];
  }
  return peersOfHosts(hosts, addresses);
}

/**
 * Confines the pods that start after it returns, and returns a function that reads the addresses they were refused.
 * Until `observing` aborts, the rules follow the pods that are open to the copy.
 */
export async function raiseFirewall(
  cluster: Cluster,
  wanted: Allowed,
  { observing, signal }: Record<"observing" | "signal", AbortSignal>,
): Promise<() => Promise<string[]>> {
  const { api } = cluster;
  const peers = [...wanted.peers, ...(await lookUp(cluster, wanted, signal))];
  for (const peer of [...DNS, ...MESHES]) if ((await openingsOf(api, peer)).length > 0) peers.push(peer);
  const findOpenings = async (): Promise<Opening[]> => (await allEnded(peers.map((it) => openingsOf(api, it)))).flat();
  const nodes = (await api.core.listNode()).items.map(({ metadata, spec }) => ({
    node: metadata?.name ?? "",
    here: spec?.podCIDR ?? "",
    loaded: "",
  }));
  const tag = announceConfinement(cluster, wanted.namespace);

  async function load(openings: Opening[], until: AbortSignal): Promise<void> {
    const state = JSON.stringify(openings);
    async function loadOn(it: (typeof nodes)[number]): Promise<void> {
      const elsewhere = nodes.filter((other) => other !== it).map(({ here }) => here);
      await loadRules(cluster, it.node, wanted.namespace, { tag, here: it.here, elsewhere, openings }, until);
      it.loaded = state;
    }
    await allEnded(nodes.filter(({ loaded }) => loaded !== state).map(loadOn));
  }

  async function keepUp(): Promise<never> {
    const until = AbortSignal.any([observing, signal]);
    for (;;) {
      await sleep(LOOK_EVERY_MS, until);
      // A node may be off, and gets the rules when it is back.
      await findOpenings()
        .then((openings) => load(openings, until))
        .catch(() => undefined);
    }
  }

  await load(await findOpenings(), signal).catch((error: unknown) => {
    if (!(error instanceof EnvironmentError)) throw error;
    throw new EnvironmentError(
      `The copy was not created: the nodes' firewall could not be set up. ${error.message}\n` +
        "With --allow-egress all it runs with no firewall, and reaches whatever its configuration names.",
    );
  });
  if (peers.some(({ kind }) => kind === "pods")) void keepUp().catch(() => undefined);
  return () => readRefused(cluster, tag);
}
