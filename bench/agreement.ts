/** How many failures of a stored run have a cause, and how often timing alone gives the one that was observed. */
import type { Failure } from "../harness/analysis/causes/find-cause.js";
import { digestOf, readDigest, type Digest } from "../harness/analysis/digest/digest.js";
import { roundFactsOf } from "../harness/analysis/facts/round.js";
import { judgeTrial } from "../harness/analysis/trial.js";
import type { Cause } from "../harness/model/result.js";
import type { Recorded } from "../harness/record/entries.js";
import { readRecorded } from "../harness/record/reader.js";
import { readRun } from "../harness/record/run-reader.js";

const FROM_RUNTIME = ["container-exit", "exec-started", "exec-ended"];

/** What another cluster and another app would leave: no app log, no conntrack, no runtime events, no pod's name in answers. */
export function blinded(recorded: Recorded): Recorded {
  return {
    ...recorded,
    app: [],
    conntrack: [],
    kubernetes: recorded.kubernetes.filter(({ type }) => !FROM_RUNTIME.includes(type)),
    probe: recorded.probe.map((entry) => (entry.type === "end" ? { ...entry, pod: undefined } : entry)),
  };
}

export interface Pair {
  trial: string;
  seen: Failure;
  blind: Failure;
}

/** Each failure of the run, as it is explained with the whole record and with a blinded one. */
export async function pairsOf(recordFolder: string): Promise<Pair[]> {
  const run = await readRun(recordFolder);
  const read = (folder: string): Promise<Digest> => readDigest(recordFolder, folder);
  const pairs: Pair[] = [];
  for (const round of run.rounds) {
    const facts = roundFactsOf(await read(round.folder), await Promise.all(round.controls.map(read)), run.cluster);
    for (const trial of run.trials) {
      const place = round.trials.find(({ id }) => id === trial.id);
      if (!place) continue;
      const recorded = await readRecorded(recordFolder, place.folder);
      const failuresIn = (given: Recorded): Failure[] => judgeTrial(trial, digestOf(given), facts).examined.failures;
      const blind = failuresIn(blinded(recorded));
      failuresIn(recorded).forEach((seen, index) =>
        pairs.push({ trial: trial.id, seen, blind: blind[index] as Failure }),
      );
    }
  }
  return pairs;
}

export interface Agreement {
  failed: number;
  explained: number;
  /** Those that are observed with the whole record, and inferred without. */
  compared: number;
  agreed: number;
}

export function agreementOf(pairs: Pair[], cause?: Cause): Agreement {
  const own = pairs.filter(({ seen }) => cause === undefined || seen.cause === cause);
  const compared = own.filter(({ seen, blind }) => seen.basis === "observed" && blind.basis === "inferred");
  return {
    failed: own.length,
    explained: own.filter(({ seen }) => seen.cause !== "unexplained").length,
    compared: compared.length,
    agreed: compared.filter(({ seen, blind }) => seen.cause === blind.cause).length,
  };
}
