import type { Workload } from "../../manifests/inventory.js";
import { isPlainObject } from "../../plain-object.js";
import { formatPath, within, type Path } from "../../scenario/place.js";
import { eachWorkload, type Rule } from "./rule.js";

const STRATEGY_KEYS: Record<string, string> = {
  Deployment: "strategy",
  StatefulSet: "updateStrategy",
  DaemonSet: "updateStrategy",
};

/** Where Kubernetes reads each field, with `*` for any container. Undefined for one that this kind does not have. */
function homesOf({ kind }: Workload, podPath: Path): Map<string, Path | undefined> {
  const key = STRATEGY_KEYS[kind];
  const strategy = key === undefined ? undefined : ["spec", key];
  const lifecycle = [...podPath, "spec", "containers", "*", "lifecycle"];
  return new Map([
    ["strategy", strategy],
    ["updateStrategy", strategy],
    ["rollingUpdate", strategy && [...strategy, "rollingUpdate"]],
    ["lifecycle", lifecycle],
    ["preStop", [...lifecycle, "preStop"]],
    ["terminationGracePeriodSeconds", [...podPath, "spec", "terminationGracePeriodSeconds"]],
  ]);
}

const patternOf = (path: Path): string =>
  formatPath(
    path.map((key) => (typeof key === "number" || key === "*" ? 0 : key === "initContainers" ? "containers" : key)),
  ).replaceAll("[0]", "[]");

/** The maps that a field can slip into with one wrong indentation. Labels and the like may have any key. */
function mapsOf({ value, pod }: Workload, podPath: Path): { path: Path; map: unknown }[] {
  const containers = (["containers", "initContainers"] as const).flatMap((key) =>
    (pod.spec[key] ?? []).flatMap((_, index) => [
      [key, index],
      [key, index, "lifecycle"],
    ]),
  );
  const spine = [...podPath, "spec"].map((_, depth, all) => all.slice(0, depth + 1));
  const paths = [
    [],
    ["metadata"],
    ...spine,
    ...(podPath.length > 0 ? [[...podPath, "metadata"]] : []),
    ...containers.map((path) => [...podPath, "spec", ...path]),
  ];
  return paths.map((path) => ({
    path,
    map: path.reduce<unknown>((parent, key) => (parent as Record<PropertyKey, unknown> | null)?.[key], value),
  }));
}

export const misplacedField: Rule = {
  severity: "error",
  reason: "Kubernetes drops or refuses a field that it does not expect there, and the default holds instead.",
  check: eachWorkload((workload) => {
    const podPath = workload.podPlace.path.slice(workload.place.path.length);
    const homes = homesOf(workload, podPath);
    return mapsOf(workload, podPath).flatMap(({ path, map }) =>
      Object.keys(isPlainObject(map) ? map : {})
        .filter((key) => homes.has(key))
        .flatMap((key) => {
          const [here, home] = [[...path, key], homes.get(key)];
          if (home && patternOf(home) === patternOf(here)) return [];
          return {
            place: within(workload.place, ...here),
            message: `${formatPath(here)} is not a field of a ${workload.kind}.`,
            fix: home ? `Move it to ${patternOf(home)}` : "Remove it.",
          };
        }),
    );
  }),
};
