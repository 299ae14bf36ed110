/** Finds, by their leases, the runs of any machine that have died on a user's cluster. */
import type { V1Lease } from "@kubernetes/client-node";
import { z } from "zod";
import { sleep } from "../../basics/wait.js";
import { hasStatus, type Api } from "../../kube/api.js";
import { requestJson } from "../../kube/raw-api.js";
import { makeCall } from "../../kube/retry.js";
import type { Context } from "../host/context.js";
import type { Change } from "./journal.js";
import { pathToDelete, JOURNAL_ANNOTATION, leaseNameOf, leasesIn, RENEW_EVERY_MS } from "./lease.js";
import { RUN_LABEL, type RunObject } from "./objects.js";

// However old a lease looks, its run gets this long to renew it, since a server's clock can jump too.
const LEAST_WATCH_MS = 5 * RENEW_EVERY_MS;
const LONGEST_LEASE_SECONDS = 300;
const LOOK_EVERY_MS = 500;

export interface DeadRun {
  runId: string;
  lease: RunObject;
  /** Undefined if the lease holds no valid journal. */
  journal: { changes: Change[]; objects: RunObject[] } | undefined;
}

// Anyone who may write a lease could have written this. So it only names things, and each must carry the run's mark.
const NAME = "[a-z0-9][a-z0-9.-]*";
const JOURNAL = z.object({
  changes: z.array(
    z.object({
      kind: z.literal("cordon"),
      node: z.string().regex(new RegExp(`^${NAME}$`)),
      by: z.string().startsWith("drainlab-"),
    }),
  ),
  objects: z.array(z.object({ path: z.string().regex(new RegExp(`^/apis?(/${NAME}){3,6}$`)) })),
});

const runOf = ({ metadata }: V1Lease): string => metadata?.labels?.[RUN_LABEL] ?? "";
const pathOf = ({ metadata }: V1Lease): string => `${leasesIn(metadata?.namespace)}/${metadata?.name}`;

function deadRunOf(lease: V1Lease): DeadRun {
  const { namespace = "", name = "", annotations = {} } = lease.metadata ?? {};
  const runId = runOf(lease);
  const found = { runId, lease: { path: pathToDelete(namespace, name), runId } };
  try {
    const { changes, objects } = JOURNAL.parse(JSON.parse(annotations[JOURNAL_ANNOTATION] ?? ""));
    return { ...found, journal: { changes, objects: objects.map(({ path }) => ({ path, runId })) } };
  } catch {
    return { ...found, journal: undefined };
  }
}

/** How long to wait for a renewal. It uses only the API server's timestamps, since a client's clock may be wrong. */
function timeToWatchMs({ metadata, spec }: V1Lease, serverMs: number): number {
  if (!spec?.holderIdentity) return 0;
  const durationMs = Math.min(spec.leaseDurationSeconds ?? Infinity, LONGEST_LEASE_SECONDS) * 1000;
  const writes = (metadata?.managedFields ?? []).map(({ time }) => Date.parse(String(time)));
  const ageMs = writes.length > 0 ? serverMs - Math.max(...writes) || 0 : 0;
  return Math.min(durationMs, Math.max(LEAST_WATCH_MS, durationMs - ageMs));
}

/** Returns false if the lease has changed since it was read. A run that wakes up later finds it taken, and stops. */
async function takeOver(api: Api, lease: V1Lease, signal: AbortSignal): Promise<boolean> {
  const patch = { metadata: { resourceVersion: lease.metadata?.resourceVersion }, spec: { holderIdentity: null } };
  try {
    await requestJson(api, pathOf(lease), { method: "PATCH", body: JSON.stringify(patch), signal });
    return true;
  } catch (error) {
    if (hasStatus(error, 409) || hasStatus(error, 404)) return false;
    throw error;
  }
}

/** Waits until each run has either renewed its lease or let it expire. `live` has the ids of those that renewed. */
export async function findDeadRuns(
  api: Api,
  namespace: string | undefined,
  { signal, note }: Pick<Context, "signal" | "note">,
): Promise<{ dead: DeadRun[]; live: string[] }> {
  async function list(): Promise<{ leases: V1Lease[]; serverMs: number }> {
    const path = `${leasesIn(namespace)}?labelSelector=${encodeURIComponent(RUN_LABEL)}`;
    const { text, date } = await makeCall(api, { method: "GET", path, signal });
    const { items } = JSON.parse(text) as { items: V1Lease[] };
    const leases = items.filter((lease) => lease.metadata?.name === leaseNameOf(runOf(lease)));
    return { leases, serverMs: Date.parse(date ?? "") };
  }

  const first = await list();
  const startMs = performance.now();
  const undecided = new Map(
    first.leases.map((lease) => [
      lease.metadata?.uid,
      { renewTime: lease.spec?.renewTime, waitMs: timeToWatchMs(lease, first.serverMs) },
    ]),
  );
  const longestMs = Math.max(0, ...[...undecided.values()].map(({ waitMs }) => waitMs));
  if (longestMs > 0) note(`Waiting up to ${Math.ceil(longestMs / 1000)} s to see which runs are still alive`);

  const [dead, live]: [DeadRun[], string[]] = [[], []];
  for (let { leases } = first; ; { leases } = await list()) {
    // No run can renew its lease while the API server is down.
    const couldRenew = Date.now() - (api.outages.at(-1)?.toMs ?? 0) > LEAST_WATCH_MS;
    for (const [uid, { renewTime, waitMs }] of undecided) {
      const lease = leases.find(({ metadata }) => metadata?.uid === uid);
      const isHeld = Boolean(lease?.spec?.holderIdentity);
      if (lease && isHeld && lease.spec?.renewTime !== renewTime) live.push(runOf(lease));
      else if (lease) {
        const hasExpired = couldRenew && performance.now() - startMs >= waitMs;
        if (isHeld && !(hasExpired && (await takeOver(api, lease, signal)))) continue;
        dead.push(deadRunOf(lease));
      }
      undecided.delete(uid);
    }
    // Anyone could put a released lease with a live run's name in their own namespace, so a live lease wins.
    if (undecided.size === 0) return { dead: dead.filter(({ runId }) => !live.includes(runId)), live };
    await sleep(LOOK_EVERY_MS, signal);
  }
}
