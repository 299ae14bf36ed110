/** A run's Lease on a user's cluster. It holds a copy of the journal, and shows that the run is alive. */
import type { V1Lease } from "@kubernetes/client-node";
import { EnvironmentError, messageOf } from "../../basics/errors.js";
import { NEVER, sleep } from "../../basics/wait.js";
import { describeApiError, hasStatus, ignoreMissing, withRetries, type Api } from "../../kube/api.js";
import { OUTAGE_SECONDS, pauseMs } from "../../kube/outage.js";
import { requestJson } from "../../kube/raw-api.js";
import type { Cluster, Lease } from "../cluster.js";
import { makeNamespace } from "../namespaces.js";
import { renewCredentials } from "../users-cluster.js";
import { readJournal } from "./journal.js";
import { announceObject, labelsOfRun, LEASES, readObjects } from "./objects.js";

export const JOURNAL_ANNOTATION = "drainlab/journal";
export const RENEW_EVERY_MS = 2000;
const SILENCE_SECONDS = 10;
// This is long enough that a run which cannot renew has stopped itself before anyone else may treat it as dead.
const LEASE_SECONDS = OUTAGE_SECONDS + 3 * SILENCE_SECONDS;

export const leaseNameOf = (runId: string): string => `drainlab-${runId}`;

export const leasesIn = (namespace: string | undefined): string =>
  `/apis/coordination.k8s.io/v1${namespace === undefined ? "" : `/namespaces/${namespace}`}/leases`;

/** The path to delete in order to remove a lease. That is its namespace, if the namespace was made for it. */
export const pathToDelete = (namespace: string, name: string): string =>
  namespace === name ? `/api/v1/namespaces/${name}` : `${leasesIn(namespace)}/${name}`;

const microTime = (): string => new Date().toISOString().replace("Z", "000Z");

/** With no `namespace`, the lease gets one of its own, since the run's other namespaces last only for a round. */
export async function takeLease(cluster: Cluster, runId: string, namespace?: string): Promise<Lease> {
  const name = leaseNameOf(runId);
  const collection = leasesIn(namespace ?? name);
  const [lost, ended] = [new AbortController(), new AbortController()];
  const once = { retrySeconds: 0, silenceSeconds: SILENCE_SECONDS };
  const quick = withRetries(cluster.api, { ...cluster.api.retryPolicy, ...once });
  const send = (api: Api, method: string, path: string, lease: object, signal = ended.signal): Promise<V1Lease> =>
    requestJson(api, path, { method, body: JSON.stringify(lease), signal });
  const annotations = (): Record<string, string> => ({
    [JOURNAL_ANNOTATION]: JSON.stringify({ changes: readJournal(cluster), objects: readObjects(cluster) }),
  });
  const stopRun = (reason: string): void => lost.abort(new EnvironmentError(reason));

  // Writes go one at a time, or an older journal could overwrite a newer one.
  let lastWrite: Promise<unknown> = Promise.resolve();
  function renew(api: Api): Promise<void> {
    const write = lastWrite.then(async () => {
      const patch = { metadata: { annotations: annotations() }, spec: { renewTime: microTime() } };
      const lease = await send(api, "PATCH", `${collection}/${name}`, patch).catch(ignoreMissing);
      if (lease?.spec?.holderIdentity === runId) return;
      stopRun("This run's lease is gone: `drainlab cleanup` took it for dead, or it was deleted.");
      throw lost.signal.reason;
    });
    lastWrite = write.catch(() => undefined);
    return write;
  }

  async function keepRenewing(): Promise<never> {
    for (let [renewedMs, pause] = [performance.now(), RENEW_EVERY_MS]; ;) {
      await sleep(pause, ended.signal);
      try {
        await renew(quick);
        [renewedMs, pause] = [performance.now(), RENEW_EVERY_MS];
      } catch (error) {
        if (hasStatus(error, 401)) renewCredentials(quick);
        pause = Math.max(RENEW_EVERY_MS, pauseMs(error, 1));
        if (performance.now() + pause - renewedMs < OUTAGE_SECONDS * 1000 + 2 * RENEW_EVERY_MS) continue;
        const reason = describeApiError(error) ?? messageOf(error);
        stopRun(`The run stopped, since the cluster was out of reach for too long: ${reason}.`);
      }
    }
  }

  announceObject(cluster, { path: pathToDelete(namespace ?? name, name), runId }, LEASES);
  if (namespace === undefined) await makeNamespace(cluster, name, runId);
  await send(cluster.api, "POST", collection, {
    metadata: { name, labels: labelsOfRun(runId), annotations: annotations() },
    spec: { holderIdentity: runId, leaseDurationSeconds: LEASE_SECONDS, renewTime: microTime() },
  });
  keepRenewing().catch(() => undefined);

  return {
    lost: lost.signal,
    async publish() {
      lost.signal.throwIfAborted();
      await renew(cluster.api);
    },
    async release() {
      ended.abort();
      if (readObjects(cluster, LEASES).length === 0) return;
      const patch = { metadata: { annotations: annotations() }, spec: { holderIdentity: null } };
      // If this fails, the lease expires by itself.
      await send(quick, "PATCH", `${collection}/${name}`, patch, NEVER).catch(() => undefined);
    },
  };
}
