import pLimit from "p-limit";
import { sleep } from "../../basics/wait.js";
import { NotChecked, type Claim } from "../../claims/claim.js";
import { undoChanges } from "../../disruption/undo/undo.js";
import { describeApiError } from "../../kube/api.js";
import { observeExits } from "../../observe/exits.js";
import type { RunningRound } from "../round/running-round.js";
import type { Subject } from "../round/subject.js";
import { startControls, stopTraffic } from "../trial/phases.js";
import { createLab } from "./lab.js";
import { createSharedPoweroff, type SharedPoweroff } from "./node.js";

export type ClaimSubject = Subject & { claim: Claim };

export const CLAIMS_ROUND_SECONDS = 3600;

// Claims compare times to within two seconds, so they get more room than trials do.
const CLAIMS_PER_CORE = 2;
const FIRST_CLAIMS_APART_MS = 1500;
// The end of a request and the kubelet's events can still arrive after the last step.
const TAIL_MS = 1500;

/** Runs the steps of each claim, a few claims at a time. Those that share a disruption all run at once. */
export async function runClaims(round: RunningRound, claims: ClaimSubject[], parallel: number | null): Promise<void> {
  const { cluster, probes, controls, node, signal, together } = round;
  for (const { recorder } of [round, ...controls, ...claims]) recorder.repeat = 1;
  const isOnNode = claims.some(({ claim }) => claim.needs === "node");
  const limit = pLimit(isOnNode ? Infinity : (parallel ?? round.cores * CLAIMS_PER_CORE));
  const poweroff = createSharedPoweroff(round, claims);
  const stopObserving = observeExits(cluster, claims);
  try {
    await probes.recordClock();
    await startControls(round);
    await together(
      claims.map(async (subject, place) => {
        await sleep(Math.min(place, limit.concurrency) * FIRST_CLAIMS_APART_MS, signal);
        await limit(() => runClaim(round, subject, poweroff));
      }),
    );
    await together(controls.map((control) => stopTraffic(round, control)));
  } finally {
    stopObserving();
  }
  await undoChanges(cluster, signal);
  if (isOnNode) node.record("restored");
}

async function runClaim(round: RunningRound, subject: ClaimSubject, poweroff: SharedPoweroff): Promise<void> {
  const { probes, collector, progress, signal } = round;
  const { claim, key, recorder, logs } = subject;
  signal.throwIfAborted();
  progress.trialStep(claim.id, "checking", 0, 0);
  try {
    await claim.steps(await createLab(round, subject, poweroff));
    await Promise.all([sleep(TAIL_MS, signal), subject.view.catchUp(signal)]);
  } catch (error) {
    signal.throwIfAborted();
    // A cluster may refuse what a claim asks for. An older one refuses native sidecars, for example.
    const detail = error instanceof NotChecked ? error.message : describeApiError(error);
    if (detail === undefined) throw error;
    recorder.write("harness", { type: "prevented", detail });
    if (key in (await probes.callOne("status"))) await stopTraffic(round, subject);
  } finally {
    poweroff.leave(subject);
  }
  await collector.pull();
  logs.expectLoss([...subject.view.pods.keys()]);
  recorder.finish();
  progress.trialStep(claim.id, "checked", 0, 0);
}
