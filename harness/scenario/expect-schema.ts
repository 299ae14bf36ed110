import { z } from "zod";
import { choice, expecting, map, uniqueList } from "./fields.js";
import { DISRUPTIONS, FINDING_IDS, type DisruptionName, type Expectation } from "./trial.js";

export type Expectations = Partial<Record<DisruptionName | "default", Expectation>>;

const EXPECTED = "pass, fail, any, or a map such as { verdict: fail, because: [sigkill] }";

const verdict = choice(["pass", "fail", "any"]);

// A union blames the one branch that has the right type, and an enum by itself does not tell a typo from a map.
const word = z.string().pipe(verdict).meta({ enum: verdict.options });

const reasoned = {
  verdict: verdict.optional().describe("The verdict that the trial should get."),
  because: uniqueList(choice(FINDING_IDS), "a list of findings such as [sigkill]")
    .optional()
    .describe("Findings that must all appear. Only with verdict: fail."),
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
  ...DISRUPTIONS.map((name) => [name, single.describe(`What is expected under ${name}.`)]),
  ["default", single.describe("What is expected under the disruptions that are not named.")],
]) as Record<keyof Expectations, typeof single>;

// Both kinds of map are one type, so that a mistyped key is compared with the keys of both.
const eitherMap = map({ ...reasoned, ...byDisruption }, EXPECTED).transform(
  ({ verdict, because, ...named }, context): Expectations => {
    if (verdict === undefined && because === undefined) return named;
    if (Object.keys(named).length > 0) {
      context.addIssue({ code: "custom", message: "takes verdict and because, or a map by disruption, but not both" });
    }
    return { default: toExpectation({ verdict, because }, context) };
  },
);

export const expectSchema = z.union(
  [bare.transform((expectation): Expectations => ({ default: expectation })), eitherMap],
  expecting(EXPECTED),
);

export function expectationFor(expectations: Expectations, disruption: DisruptionName): Expectation {
  return expectations[disruption] ?? expectations.default ?? { verdict: "pass", because: [] };
}
