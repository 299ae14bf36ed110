import { EnvironmentError, messageOf } from "../../basics/errors.js";
import { sleep } from "../../basics/wait.js";
import type { Cluster } from "../../cluster/cluster.js";
import type { Context } from "../../cluster/host/context.js";
import { LEASES, removeObjects } from "../../cluster/journal/objects.js";
import { describeRemains } from "../../cluster/journal/remains.js";
import { renewCredentials } from "../../cluster/users-cluster.js";
import { describeApiError, hasStatus, withRetries } from "../../kube/api.js";
import { OUTAGE_SECONDS, pauseMs, transientKindOf } from "../../kube/outage.js";
import { restoreCluster } from "./undo.js";

/** How long to keep trying, by what is wrong. A refusal seldom ends, unless the kubeconfig gets a new token. */
const TRYING_SECONDS = { away: 300, briefly: OUTAGE_SECONDS, refused: 10 };

// These are short, so that the user hears early what remains: a CI job that is cancelled has only seconds left.
const RETRIES = { retrySeconds: 2, silenceSeconds: 15 };

/**
 * Restores the cluster for the last time, and removes the lease. An interruption only shortens its retries.
 * @throws EnvironmentError with what remains, and the commands that remove it.
 */
export async function restoreAndRelease(
  found: Cluster,
  { signal, note }: Pick<Context, "signal" | "note">,
  tryingSeconds = TRYING_SECONDS,
): Promise<void> {
  const api = withRetries(found.api, RETRIES);
  const cluster = { ...found, api };
  let firstFailureMs: number | undefined;
  for (let failures = 1; ; failures++) {
    try {
      await restoreCluster(cluster);
      // The lease goes last, since it is how another machine finds the rest.
      await removeObjects(cluster, LEASES);
      if (failures > 1) note("The cluster is restored: none of that remains");
      return;
    } catch (error) {
      const ofApi = describeApiError(error);
      const reason = (ofApi ?? messageOf(error)).replace(/\.$/, "");
      const isAway = transientKindOf(error, api.outages) !== undefined;
      const isLongWait = cluster.can.outlastOutage && !signal.aborted;
      const secondsIfAway = isLongWait ? tryingSeconds.away : tryingSeconds.briefly;
      const seconds = isAway ? secondsIfAway : tryingSeconds.refused;
      const pause = pauseMs(error, failures);
      firstFailureMs ??= performance.now();
      const remains = describeRemains(cluster);
      if (ofApi === undefined || performance.now() + pause > firstFailureMs + seconds * 1000)
        throw new EnvironmentError(`The cluster was not restored: ${reason}.\nThis remains:\n${remains}`);
      const notice = `Cannot restore the cluster yet: ${reason}. Trying for ${seconds} s.`;
      if (failures === 1) note(`${notice} Until then this remains:\n${remains}`);
      await sleep(pause);
      if (hasStatus(error, 401) && cluster.can.renewCredentials) renewCredentials(api);
    }
  }
}
