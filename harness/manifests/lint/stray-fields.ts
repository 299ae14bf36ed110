/** Fields that were meant to bear on a shutdown, and that Kubernetes would not read. */
import { valueAt } from "../../model/kubernetes/objects.js";
import type { Path } from "../../model/place.js";
import { isPlainObject } from "../../plain-object.js";
import type { Resource } from "../read/inventory.js";
import { meantBy } from "../read/spelling.js";
import { homesOf, patternOf } from "./field-homes.js";

export interface Stray {
  /** From the top of its object. */
  path: Path;
  /** The field that was meant. Undefined for a key that is like none, in a map that takes only a few. */
  name: string | undefined;
  /** Undefined where this kind does not have that field. */
  home: Path | undefined;
  /** Its map also has the field that was meant. */
  hasTwin: boolean;
}

/** What people write from memory, too far from the name to be a slip of the finger. */
const FROM_MEMORY: [RegExp, string][] = [
  [/^(termination_?)?grace(ful)?_?(period|seconds)|^termination_?(period|seconds)/i, "terminationGracePeriodSeconds"],
  [/^pre[-_]?stop/i, "preStop"],
  [/^life[-_]?cycle/i, "lifecycle"],
  [/^readiness(check)?$/i, "readinessProbe"],
  [/^replicaCount$/i, "replicas"],
];

/** Whatever else stands in a lifecycle or in a hook is a mistake. */
const CLOSED = ["lifecycle", "preStop"];

function* valuesAt(value: unknown, pattern: Path, path: Path = []): Generator<[unknown, Path]> {
  const key = pattern[path.length];
  if (key === undefined) yield [value, path];
  else if (key === "*" && Array.isArray(value))
    for (const [index, item] of value.entries()) yield* valuesAt(item, pattern, [...path, index]);
  else if (key !== "*" && isPlainObject(value) && Object.hasOwn(value, key))
    yield* valuesAt(value[String(key)], pattern, [...path, key]);
}

function findStrays(resource: Resource<unknown>): Stray[] {
  const { roaming, settled, maps } = homesOf(resource);
  const strays: Stray[] = [];
  for (const pattern of maps) {
    const found = [...valuesAt(resource.value, pattern)];
    if (found.length === 0) continue;
    const here = patternOf(pattern);
    const isHere = (home: Path | undefined): home is Path =>
      home?.length === pattern.length + 1 && patternOf(home.slice(0, -1)) === here;
    const own = new Map([...settled, ...roaming.values()].filter(isHere).map((home) => [String(home.at(-1)), home]));
    const homes = new Map([...roaming, ...own]);
    const names = [...new Set([...own.keys(), ...homes.keys()])];
    const isClosed = CLOSED.includes(String(pattern.at(-1)));

    for (const [map, parent] of found) {
      for (const key of Object.keys(isPlainObject(map) ? map : {})) {
        if (own.has(key)) continue;
        const remembered = FROM_MEMORY.find(([sign, name]) => homes.has(name) && sign.test(key))?.[1];
        const name = meantBy(key, names) ?? remembered;
        if (name === undefined && !isClosed) continue;
        const isCommand = pattern.at(-1) === "preStop" && key === "command";
        const meant = isCommand ? key : name;
        const home = isCommand ? [...pattern, "exec", key] : homes.get(meant ?? "");
        const hasTwin = (valueAt(map, meant ?? "") ?? undefined) !== undefined;
        strays.push({ path: [...parent, key], name: meant, home, hasTwin });
      }
    }
  }
  return strays;
}

const known = new WeakMap<Resource<unknown>, Stray[]>();

export function strayFieldsOf(resource: Resource<unknown>): Stray[] {
  const strays = known.get(resource) ?? findStrays(resource);
  known.set(resource, strays);
  return strays;
}

/** Whether a stray field was meant as one of these. Its own finding then has the fix, and another would add a second one. */
export const meansToHave = (resource: Resource<unknown>, ...names: string[]): boolean =>
  strayFieldsOf(resource).some(({ name, home }) => home && name !== undefined && names.includes(name));

/** Words such as `recreate`, which Kubernetes knows only as `Recreate`. */
export function strayValuesOf(resource: Resource<unknown>): { path: Path; typed: string; meant: string }[] {
  return homesOf(resource).choices.flatMap(([pattern, choices]) =>
    [...valuesAt(resource.value, pattern)].flatMap(([typed, path]) => {
      const meant = typeof typed === "string" ? meantBy(typed, choices) : undefined;
      return meant === undefined || meant === typed ? [] : { path, typed: String(typed), meant };
    }),
  );
}
