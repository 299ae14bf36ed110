import { z } from "zod";
import { isPlainObject } from "../../basics/plain-object.js";
import { choice, expecting, map, uniqueList } from "../../input/fields.js";
import { explainUnknownKey } from "../../input/unknown-keys.js";
import { STEPS, type Step, type DisruptionName } from "../../model/disruptions.js";
import { FINDING_IDS, type Expectation } from "../../model/trial.js";
import { CHAIN_PATTERN, parseDisruption } from "./disruption.js";

export type Expectations = Partial<Record<DisruptionName | "default", Expectation>>;

const EXPECTED = "pass, fail, any, or a map such as { verdict: fail, because: [sigkill] }";

const verdict = choice(["pass", "fail", "any"]);

// A union reports the branch whose type fits. Without `z.string()`, a typo would count as the wrong type.
const word = z.string().pipe(verdict).meta({ enum: verdict.options });

const reasoned = {
  verdict: verdict.optional().describe("The verdict that the trial should get."),
  because: uniqueList(choice(FINDING_IDS), "a list of causes or findings such as [sigkill]")
    .optional()
    .describe("Causes or findings that must all appear. Only with verdict: fail."),
};

type Reasoned = z.output<z.ZodObject<typeof reasoned>>;

function toExpectation({ verdict, because = [] }: Reasoned, context: z.RefinementCtx): Expectation {
  if (verdict === undefined) {
    context.addIssue({ code: "custom", path: ["verdict"], message: "is missing; expected pass, fail or any" });
    return z.NEVER;
  }
  if (verdict !== "fail" && because.length > 0) {
    context.addIssue({ code: "custom", path: ["because"], message: `goes only with verdict: fail, not ${verdict}` });
  }
  return { verdict, because };
}

const bare = word.transform((verdict): Expectation => ({ verdict, because: [] }));
const single = z.union([bare, map(reasoned, EXPECTED).transform(toExpectation)], expecting(EXPECTED)).optional();

const byDisruption = Object.fromEntries([
  ...STEPS.map((name) => [name, single.describe(`What is expected under ${name}.`)]),
  ["default", single.describe("What is expected under the disruptions that are not named.")],
]) as Record<Step | "default", typeof single>;

// Both kinds of map are one type, so that a mistyped key is compared with the keys of both.
const knownKeys = { ...reasoned, ...byDisruption };

/** Checks every other key as a chain, because there are too many chains to list as keys. */
function checkOtherKeys(given: Record<string, unknown>, context: z.RefinementCtx): void {
  const seen = new Set(Object.keys(knownKeys).filter((key) => key in given));
  for (const [key, value] of Object.entries(given).filter(([key]) => !Object.hasOwn(knownKeys, key))) {
    const refuse = (message: string): void => context.addIssue({ code: "custom", path: [key], message });
    const chain = parseDisruption(key);
    if ("problem" in chain) {
      refuse(/^[^:]*\+[^:]*$/.test(key) ? chain.problem : explainUnknownKey(key, Object.keys(knownKeys)));
      continue;
    }
    if (seen.has(chain.name)) refuse(`is given twice, as another spelling of ${chain.name}`);
    seen.add(chain.name);
    for (const issue of single.safeParse(value).error?.issues ?? []) {
      context.addIssue({ ...issue, path: [key, ...issue.path] });
    }
  }
}

function toExpectations(given: Record<string, unknown>): Expectations {
  const entries = Object.entries(given).map(([key, value]) =>
    Object.hasOwn(byDisruption, key) ? [key, value] : [key.replace(/\s/g, ""), single.safeParse(value).data],
  );
  return Object.fromEntries(entries) as Expectations;
}

const eitherMap = z
  .looseObject(knownKeys, expecting(EXPECTED))
  // Without `when`, a mistake under a known key would hide those of the others.
  .superRefine(checkOtherKeys, { when: ({ value }) => isPlainObject(value) })
  .meta({
    additionalProperties: false,
    patternProperties: { [CHAIN_PATTERN]: { description: "What is expected under that chain." } },
  })
  .transform(({ verdict, because, ...others }, context): Expectations => {
    const named = toExpectations(others);
    if (verdict === undefined && because === undefined) return named;
    if (Object.keys(named).length > 0) {
      context.addIssue({ code: "custom", message: "takes verdict and because, or a map by disruption, but not both" });
    }
    return { default: toExpectation({ verdict, because }, context) };
  });

export const expectSchema = z.union(
  [bare.transform((expectation): Expectations => ({ default: expectation })), eitherMap],
  expecting(EXPECTED),
);
