import { countBy } from "../../basics/tally.js";
import { changesVersion } from "../../model/disruptions.js";
import type { Finding, UpgradeResult } from "../../model/result.js";
import type { Examined } from "../causes/excuses.js";
import { CAUSES_OF_A_STOP, stepFinderOf, versionFinderOf } from "../causes/versions.js";
import { untestedBy } from "../facts/untested.js";

/** `isSound` is whether the trial lacks no evidence. */
export function upgradeLossesOf(
  examined: Examined,
  findings: Finding[],
  isSound: boolean,
): Omit<UpgradeResult, "oldConfig"> {
  const { losses, repeats, terminations } = examined;
  const [stepOf, versionOf] = [stepFinderOf(examined), versionFinderOf(examined)];
  const begun = repeats.flatMap(({ steps }) => steps).filter(changesVersion);
  const all: Partial<UpgradeResult["lostByVersion"]> = countBy(losses, versionOf);
  const ofStops = countBy(
    losses.filter(({ cause }) => CAUSES_OF_A_STOP.includes(cause)),
    versionOf,
  );

  function newVersion(): UpgradeResult["newVersion"] {
    if (ofStops.new) return "not-fixed";
    const stopped = terminations.filter(({ step }) => step === "rollback");
    const isClean = !findings.some(({ step }) => step === "rollback");
    const wasTested = isSound && stopped.length > 0 && untestedBy(stopped, examined).length === 0;
    return isClean && wasTested ? "fixed" : "untested";
  }

  return {
    lostByVersion: { old: 0, new: 0, unknown: 0, ...all },
    lostByStep: { ...Object.fromEntries(begun.map((step) => [step, 0])), ...countBy(losses, stepOf) },
    ...(ofStops.old > 0 && { newVersion: newVersion() }),
  };
}
