/** Merges the fixes of a variant's trials into the parts of one patch. */
import { groupBy, largest } from "../../basics/tally.js";
import type { Edit } from "../../model/fixes/edit.js";
import type { Fix } from "../../model/fixes/fix.js";
import { GRACE_MARGIN_SECONDS } from "../findings/timing.js";
import { commandPart, hookPart, hooksAfter, waitAfter } from "./container.js";
import { ofKind, type Part, type Subject } from "./part.js";
import { budgetPart, gracePart, minReadyPart, replicasPart, spreadPart, surgePart } from "./workload.js";

/** The kinds of edit that change one field share a function, which gets them together. */
const PARTS: Record<Edit["kind"], (edits: Edit[], subject: Subject) => Part> = {
  replicas: replicasPart,
  "min-ready": minReadyPart,
  surge: surgePart,
  grace: gracePart,
  spread: spreadPart,
  exec: commandPart,
  args: commandPart,
  wait: hookPart,
  "hook-script": hookPart,
  "hook-behind": hookPart,
  budget: budgetPart,
};

const ORDER = Object.values(PARTS);
const orderOf = ({ kind }: Edit): number => ORDER.indexOf(PARTS[kind]);

const editsOf = ({ changes }: Fix): Edit[] => changes.flatMap(({ edits = [] }) => edits);

export const changesSomething = (part: Part): boolean => Object.keys(part).some((key) => key !== "leftOut");

/** Each trial's grace period is for its own wait, so it grows by as much as the shared wait is longer. */
function sharedGraceOf(ofTrials: Edit[][], subject: Subject): Edit {
  const all = ofTrials.flat();
  const longer = (own: Edit[]): number =>
    Math.max(0, waitAfter(all, subject.outline) - waitAfter(own, subject.outline));
  const asked = ofTrials.flatMap((own) => ofKind(own, "grace").map(({ seconds }) => seconds + longer(own)));
  // Another container can wait longer than the server.
  const ofHooks = hooksAfter(all, subject).map(({ seconds }) => seconds + GRACE_MARGIN_SECONDS);
  return { kind: "grace", seconds: Math.ceil(largest([...asked, ...ofHooks])) };
}

/** `ofTrials` has a list of fixes for each trial. */
export function merge(ofTrials: Fix[][], subject: Subject): { parts: Part[]; isEnough: boolean } {
  const edits = ofTrials.map((fixes) => fixes.flatMap(editsOf));
  const all = [...edits.flat(), sharedGraceOf(edits, subject)].sort((a, b) => orderOf(a) - orderOf(b));
  const parts = new Map(
    [...groupBy(all, orderOf)].map(([field, own]) => [field, own[0] ? PARTS[own[0].kind](own, subject) : {}]),
  );

  function isMade(fix: Fix): boolean {
    const own = editsOf(fix).map((edit) => parts.get(orderOf(edit)) ?? {});
    const isAllEdits = !fix.asksForMore && fix.changes.every((change) => change.edits !== undefined);
    // A fix that the manifests already have has not mended them.
    return isAllEdits && own.some(changesSomething) && own.every(({ leftOut }) => leftOut === undefined);
  }
  return { parts: [...parts.values()], isEnough: ofTrials.flat().every(isMade) };
}
