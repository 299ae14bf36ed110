import pLimit from "p-limit";
import { NotChecked } from "../../claims/claim.js";
import { undoChanges } from "../../disruption/undo/undo.js";
import { describeApiError } from "../../kube/api.js";
import { observeExits } from "../../observe/exits.js";
import { sleep } from "../../wait.js";
import type { Stage } from "../round/stage.js";
import type { Subject } from "../round/subject.js";
import { baseline, stopTraffic, warmUp } from "../trial/phases.js";
import { createLab } from "./lab.js";
import { createSharedPoweroff, type SharedPoweroff } from "./node.js";

export const CLAIMS_ROUND_SECONDS = 3600;

// Claims compare times to within two seconds, so they get more room than trials do.
const CLAIMS_PER_CORE = 2;
const FIRST_CLAIMS_APART_MS = 1500;
// The end of a request and the kubelet's events can trail the last step.
const TAIL_MS = 1500;

/** Runs the steps of each claim, a few claims at a time. Those that share a disruption all run at once. */
export async function runClaims(
  stage: Stage,
  claims: Subject[],
  controls: Subject[],
  parallel: number | null,
): Promise<void> {
  const { cluster, probes, node, signal, together } = stage;
  for (const { recorder } of [stage, ...controls, ...claims]) recorder.repeat = 1;
  const isOnNode = claims.some(({ claim }) => claim?.needs === "node");
  const limit = pLimit(isOnNode ? Infinity : (parallel ?? stage.cores * CLAIMS_PER_CORE));
  const poweroff = createSharedPoweroff(stage, claims);
  const stopObserving = observeExits(cluster, claims);
  try {
    await probes.recordClock();
    await together(controls.map((control) => warmUp(stage, control).then(() => baseline(stage, control, 0))));
    await together(
      claims.map(async (subject, place) => {
        await sleep(Math.min(place, limit.concurrency) * FIRST_CLAIMS_APART_MS, signal);
        await limit(() => runClaim(stage, subject, poweroff));
      }),
    );
    await together(controls.map((control) => stopTraffic(stage, control)));
  } finally {
    stopObserving();
  }
  await undoChanges(cluster, signal);
  if (isOnNode) node.record("restored");
}

async function runClaim(stage: Stage, subject: Subject, poweroff: SharedPoweroff): Promise<void> {
  const { probes, collector, progress, signal } = stage;
  const { claim, key, recorder, logs } = subject;
  if (!claim) return;
  signal.throwIfAborted();
  progress.trialStep(claim.id, "checking", 0, 0);
  try {
    await claim.steps(await createLab(stage, subject, poweroff));
    await Promise.all([sleep(TAIL_MS, signal), subject.view.catchUp(signal)]);
  } catch (error) {
    signal.throwIfAborted();
    // A cluster may refuse what a claim asks for, as an older one does a sidecar.
    const detail = error instanceof NotChecked ? error.message : describeApiError(error);
    if (detail === undefined) throw error;
    recorder.write("harness", { type: "prevented", detail });
    if (key in (await probes.ask("status"))) await stopTraffic(stage, subject);
  } finally {
    poweroff.leave(subject);
  }
  await collector.pull();
  logs.expectLoss([...subject.view.pods.keys()]);
  recorder.finish();
  progress.trialStep(claim.id, "checked", 0, 0);
}
