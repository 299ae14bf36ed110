import { formatPath, within } from "../../../model/place.js";
import { show } from "../../../text/wording.js";
import type { Resource } from "../../read/inventory.js";
import { patternOf } from "../field-homes.js";
import { strayFieldsOf, strayValuesOf, type Stray } from "../stray-fields.js";
import type { Hit, Rule } from "./rule.js";

function fixOf({ path, name, home, hasTwin }: Stray): string {
  if (!home) return "Remove it.";
  const isInPlace = patternOf(home.slice(0, -1)) === patternOf(path.slice(0, -1));
  if (!isInPlace || path.at(-1) === name) return `Move it to ${patternOf(home)}`;
  return hasTwin ? "Remove it." : `Rename it to ${String(home.at(-1))}`;
}

function hitOf(resource: Resource<unknown>, stray: Stray): Hit {
  const message = `${formatPath(stray.path)} is not a field of a ${resource.kind}.`;
  return { about: [resource], place: within(resource.place, ...stray.path), message, fix: fixOf(stray) };
}

const isMisspelt = ({ path, name }: Stray): boolean => path.at(-1) !== name;

export const misplacedField: Rule = {
  severity: "error",
  reason: "Kubernetes drops or refuses a field that it does not expect there, and the default holds instead.",
  check: ({ workloads }) =>
    workloads.flatMap((workload) =>
      strayFieldsOf(workload).flatMap((stray) => (isMisspelt(stray) ? [] : hitOf(workload, stray))),
    ),
};

export const misspeltField: Rule = {
  severity: "error",
  reason:
    "Kubernetes drops or refuses a name that is not spelt exactly, with its capitals, and the default holds instead.",
  check: ({ workloads, services, budgets, autoscalers, claims }) => [
    ...[...workloads, ...services, ...budgets, ...autoscalers, ...claims].flatMap((resource) => [
      ...strayFieldsOf(resource)
        .filter(isMisspelt)
        .map((stray) => hitOf(resource, stray)),
      ...strayValuesOf(resource).map(({ path, typed, meant }): Hit => ({
        about: [resource],
        place: within(resource.place, ...path),
        message: `${formatPath(path)} cannot be ${show(typed)}.`,
        fix: `Change it to ${meant}`,
      })),
    ]),
  ],
};
