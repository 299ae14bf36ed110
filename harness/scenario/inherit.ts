import { LIMITS } from "../input/limits.js";
import type { Problems } from "../input/problems.js";
import { besideFile } from "../input/read-text.js";
import { within } from "../model/place.js";
import type { Trial } from "../model/trial.js";
import { show, suggest } from "../text/wording.js";
import type { Loader } from "./loader.js";
import { namesOf, type Variant } from "./scenario.js";
import type { SettingsSpec } from "./schema/settings.js";
import { extendedFile } from "./shipped.js";

/** A variant with everything that it takes from its scenario's defaults, from `extends` and from patch files. */
export interface ResolvedVariant extends Variant {
  settings: SettingsSpec;
  allPatches: Trial["patches"];
}

export async function resolveVariant(variant: Variant, loader: Loader, problems: Problems): Promise<ResolvedVariant> {
  const lineage = await traceLineage(variant, loader, problems);
  let settings: SettingsSpec = { ...variant.scenario.spec.defaults };
  const patches: Trial["patches"][] = [];
  for (const member of lineage.toReversed()) {
    settings = { ...settings, ...member.spec.set };
    for (const { patch, place } of member.patches) {
      patches.push(
        typeof patch === "string" ? await loader.patches(besideFile(member.scenario.file, patch), place) : [patch],
      );
    }
  }
  const fits = patches.reduce((sum, group) => sum + group.length, 0) <= LIMITS.patchesInVariant;
  if (!fits)
    problems.at(within(variant.place, "patches"), `has more than the limit of ${LIMITS.patchesInVariant} patches`);
  const hasAllParents = lineage.at(-1)?.spec.extends === undefined;
  const hasAllSettings = hasAllParents && lineage.every((member) => member.hasAllSettings);
  return { ...variant, settings, allPatches: fits ? patches.flat() : [], hasAllSettings };
}

/** The variant, the one that it extends, and so on. The list ends early where a problem is reported. */
async function traceLineage(variant: Variant, loader: Loader, problems: Problems): Promise<Variant[]> {
  const lineage = [variant];
  let parent = await findParent(variant, loader, problems);
  while (parent && !lineage.includes(parent) && lineage.length <= LIMITS.extendsDepth) {
    lineage.push(parent);
    parent = await findParent(parent, loader, problems);
  }
  if (parent && lineage.includes(parent)) {
    const cycle = [...lineage.slice(lineage.indexOf(parent)), parent].map((member) => member.name);
    problems.at(within(parent.place, "extends"), `goes round in a circle: ${cycle.join(" → ")}`);
  } else if (parent) {
    const message = `goes through more than the limit of ${LIMITS.extendsDepth} variants`;
    problems.at(within(variant.place, "extends"), message);
  }
  return lineage;
}

async function findParent(child: Variant, loader: Loader, problems: Problems): Promise<Variant | undefined> {
  const reference = child.spec.extends;
  if (reference === undefined) return undefined;
  const place = within(child.place, "extends");
  const hash = reference.lastIndexOf("#");
  const name = reference.slice(hash + 1);
  const file = hash > 0 ? await extendedFile(child.scenario.file, reference.slice(0, hash)) : undefined;
  const { scenarios, complete } =
    file === undefined ? { scenarios: [child.scenario], complete: true } : await loader.scenarios(file, place);

  const matches = scenarios.flatMap(({ variants }) => variants.find((variant) => variant.name === name) ?? []);
  if (matches.length === 1) return matches[0];
  if (matches.length > 1) {
    problems.at(place, `${matches.length} scenarios in ${file} have a variant ${show(name)}; rename one`);
  } else if (complete) {
    const others = namesOf(scenarios.flatMap(({ variants }) => variants).filter((variant) => variant !== child));
    const hint = /\.(ya?ml|json)$/i.test(name) ? "; name one in that file as FILE#VARIANT" : suggest(name, others);
    problems.at(place, `there is no variant ${show(name)} in ${file ?? "this scenario"}${hint}`);
  }
  return undefined;
}
