import type { TrialResult, UpgradeResult } from "../../model/result.js";
import { figure } from "../../text/quantities.js";

const STILL_LOSES = "This deploy will still lose requests, because the pods that it stops are the old ones.";

const ABOUT_THE_NEW: Record<NonNullable<UpgradeResult["newVersion"]>, string> = {
  fixed: `The fix is only in the new version, whose pods stopped without a loss in the rollback. ${STILL_LOSES}`,
  "not-fixed": "Both versions lose requests as they stop. A fix in the new one helps only from the next deploy on.",
  untested: `A fix that is only in the new version helps from the next deploy on. ${STILL_LOSES}`,
};

/** Which version of an upgrade lost the requests, and what that means for the deploy. */
export function upgradeNotes({ upgrade, disruption }: TrialResult): string[] {
  if (!upgrade) return [];
  const { lostByVersion: by, lostByStep, newVersion } = upgrade;
  if (by.old + by.new + by.unknown === 0) return [];
  const unknown = by.unknown > 0 ? `, and ${figure(by.unknown)} by one that is not known` : "";
  const { upgrade: forward = 0, rollback: back } = lostByStep;
  const steps = back === undefined ? "" : ` The upgrade lost ${figure(forward)}, and the rollback ${figure(back)}.`;
  const hint = disruption === "upgrade" ? " To test how the new ones stop, use --disruption upgrade+rollback." : "";
  return [
    `Lost by the old version: ${figure(by.old)}, by the new: ${figure(by.new)}${unknown}.${steps}`,
    ...(newVersion ? [`${ABOUT_THE_NEW[newVersion]}${hint}`] : []),
  ];
}
