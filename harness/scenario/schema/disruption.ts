import { z } from "zod";
import { expecting } from "../../input/fields.js";
import { changesVersion, STEPS, stopsNode, UPGRADES, type DisruptionName, type Step } from "../../model/disruptions.js";
import { alternatives, didYouMean, mismatch } from "../../text/wording.js";

const EXPECTED = `${STEPS.join(", ")}, or a chain such as drain+poweroff`;
const ANY_STEP = `(${STEPS.join("|")})`;

export const CHAIN_PATTERN = `^${ANY_STEP}( *\\+ *${ANY_STEP})+$`;

type Parsed = { name: DisruptionName } | { problem: string };

function parseUpgrade(text: string, hasOldVersion: boolean): Parsed {
  const name = UPGRADES.find((it) => it === text);
  if (!name) return { problem: mismatch(alternatives(UPGRADES), text) };
  return hasOldVersion ? { name } : { problem: `${name} needs two versions; use drainlab verify --from OLD -f NEW` };
}

/** The name as reports spell it, or what is wrong with it. */
export function parseDisruption(text: string, hasOldVersion = false): Parsed {
  const parts = text.split("+").map((part) => part.trim());
  if (parts.some(changesVersion)) return parseUpgrade(parts.join("+"), hasOldVersion);
  const unknown = parts.find((part) => !STEPS.some((step) => step === part));
  if (unknown !== undefined)
    return {
      problem:
        mismatch(EXPECTED, text) + didYouMean(unknown, hasOldVersion ? [...STEPS, "upgrade", "rollback"] : STEPS),
    };
  const steps = parts as Step[];
  const twice = steps.find((step, index) => steps.indexOf(step) < index);
  if (twice) return { problem: `${twice} is in this chain twice; use repeat to run it again` };
  const early = steps.slice(0, -1).find(stopsNode);
  if (early) return { problem: `${early} must come last in a chain, since it leaves the node off` };
  return { name: steps.join("+") as DisruptionName };
}

export const disruptionSchemaFor = (hasOldVersion: boolean): z.ZodType<DisruptionName, string> =>
  z.string(expecting(EXPECTED)).transform((text, context) => {
    const parsed = parseDisruption(text, hasOldVersion);
    if ("name" in parsed) return parsed.name;
    context.addIssue({ code: "custom", message: parsed.problem });
    return z.NEVER;
  });

export const disruptionSchema = disruptionSchemaFor(false).meta({
  anyOf: [{ enum: [...STEPS, "drain+poweroff"] }, { pattern: CHAIN_PATTERN }],
});
