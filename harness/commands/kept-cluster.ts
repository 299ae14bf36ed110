import { InputError } from "../basics/errors.js";
import type { Cluster } from "../cluster/cluster.js";
import { readState } from "../cluster/state.js";
import { reconnect } from "../provision/lifecycle.js";

/** The cluster that `drainlab cluster up` left. If there is none, the error starts with `whatIsNeeded`. */
export async function keptCluster(home: string, whatIsNeeded: string): Promise<Cluster> {
  const state = await readState(home);
  const cluster = state?.kept ? await reconnect(state) : undefined;
  if (!cluster) throw new InputError([`${whatIsNeeded} The current context is never used unasked.`]);
  return cluster;
}
