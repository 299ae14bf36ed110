import { LIMITS } from "../input/limits.js";
import type { Problems } from "../input/problems.js";
import type { DisruptionName } from "../model/disruptions.js";
import { within } from "../model/place.js";
import { countPoints, expand, findPoint, type Point } from "../scenario/axes.js";
import { DEFAULT_DISRUPTIONS } from "../scenario/defaults.js";
import type { ResolvedVariant } from "../scenario/inherit.js";
import { namesOf, type Variant } from "../scenario/scenario.js";
import { show, suggest } from "../text/wording.js";
import type { Flags } from "./options/flags.js";

export interface Selection {
  variant: ResolvedVariant;
  point: Point;
  disruptions: readonly DisruptionName[];
}

/** Expands the variants that the flags pick. It counts their trials first, and gives none if they are too many. */
export function select(variants: readonly ResolvedVariant[], flags: Flags, problems: Problems): Selection[] {
  const picks = variants.map((variant) => {
    const { name = "", axes, spec, scenario } = variant;
    const isWhole = flags.variants.length === 0 || flags.variants.includes(name);
    const only = isWhole ? undefined : flags.variants.flatMap((wanted) => findPoint(name, axes, wanted) ?? []);
    const disruptions =
      flags.disruptions.length > 0
        ? flags.disruptions
        : (spec.disruptions ?? scenario.spec.disruptions ?? DEFAULT_DISRUPTIONS);
    return { variant, name, only, disruptions, trials: (only?.length ?? countPoints(axes)) * disruptions.length };
  });

  const total = picks.reduce((sum, pick) => sum + pick.trials, 0);
  if (total > LIMITS.trials) {
    const { variant, trials } = picks.reduce((a, b) => (b.trials > a.trials ? b : a));
    const message = `the run would have ${total.toLocaleString("en")} trials, and the limit is ${LIMITS.trials}`;
    if (variant.axes.length === 0)
      problems.at(within(variant.scenario.place, "variants"), `${message}; pick some with --variant`);
    else
      problems.at(within(variant.place, "axes"), `${message}; these axes make ${trials.toLocaleString("en")} of them`);
    return [];
  }
  return picks.flatMap(({ variant, name, only, disruptions }) =>
    (only ?? expand(name, variant.axes)).map((point) => ({ variant, point, disruptions })),
  );
}

export function checkVariantsExist(wanted: readonly string[], variants: readonly Variant[], problems: Problems): void {
  for (const pick of wanted) {
    if (variants.some(({ name = "", axes }) => name === pick || findPoint(name, axes, pick))) continue;
    const sweep = variants.find(({ name, axes }) => pick.startsWith(`${name}.`) && countPoints(axes) <= LIMITS.trials);
    const expanded = sweep ? expand(sweep.name ?? "", sweep.axes).map((point) => point.name) : [];
    const hint = suggest(pick, [...expanded, ...namesOf(variants)]);
    problems.about("--variant", `there is no variant ${show(pick)}${hint}`);
  }
}
