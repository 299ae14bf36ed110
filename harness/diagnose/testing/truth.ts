import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pairsOf } from "../../../bench/agreement.js";
import { readRecorded } from "../../record/reader.js";
import { readRun } from "../../record/run-reader.js";
import { parseRequestId } from "../../traffic/messages.js";

/** What the full record of a run says of each trial: the cause of each failed request, and each pod's route lag. */
export async function truthOf(folder: string) {
  const record = join(folder, "record");
  const result = JSON.parse(readFileSync(join(folder, "result.json"), "utf8"));
  const [{ trials, rounds }, pairs] = [await readRun(record), await pairsOf(record)];
  const places = rounds.flatMap((round) => round.trials);
  return Promise.all(
    trials.map(async (trial) => {
      const { probe, kubernetes } = await readRecorded(record, places.find(({ id }) => id === trial.id).folder);
      const { shutdowns } = result.trials.find(({ id }) => id === trial.id);
      const failures = pairs.filter((pair) => pair.trial === trial.id).map(({ seen }) => seen);
      const warmUp = new Set(probe.filter(({ phase }) => phase === "warm-up").map(({ id }) => id));
      return {
        trial,
        lostInWarmUp: probe.filter(({ id, error }) => error && warmUp.has(id)).map(({ id }) => id),
        subject: parseRequestId(probe.find(({ id }) => id).id).subject,
        pod: kubernetes.find(({ type }) => type === "pod").name,
        failures: failures.map(({ request, cause, basis }) => ({ id: request.id, cause, basis })),
        lagsMs: Object.fromEntries(shutdowns.map(({ pod, routeLagMs }) => [pod, routeLagMs])),
      };
    }),
  );
}
