import type { z } from "zod";
import { isPlainObject } from "../basics/plain-object.js";
import type { Problems } from "../input/problems.js";
import { validate, validKeys } from "../input/validate.js";
import type { YamlDocument } from "../input/yaml/documents.js";
import { within, type Place } from "../model/place.js";
import { toAxis, type Axis } from "./axes.js";
import { clusterSchema } from "./schema/cluster.js";
import { SCENARIO_VERSION, patchSchema, scenarioSchema, variantSchema } from "./schema/schema.js";
import type { AxisName } from "./schema/settings.js";

const headSchema = scenarioSchema.omit({ variants: true });

/** What could be read of a document. A key with a mistake in it has been reported, and is left out. */
export interface Scenario {
  /** As given, for finding the files that it names. */
  file: string;
  place: Place;
  spec: Partial<z.output<typeof headSchema>>;
  /** The keys that had a mistake, such as `cluster.workers`. Their defaults are not what the user meant. */
  mistaken: string[];
  variants: Variant[];
}

export interface Variant {
  scenario: Scenario;
  place: Place;
  /** As written, even if it is not a valid name, so that references to it are not reported as well. */
  name: string | undefined;
  spec: Partial<z.output<typeof variantSchema>>;
  patches: { patch: z.output<typeof patchSchema>; place: Place }[];
  axes: Axis[];
  /** False where settings were left out, so that a check of their combination would judge the wrong values. */
  hasAllSettings: boolean;
}

export function readScenario(file: string, { value, place }: YamlDocument, problems: Problems): Scenario | undefined {
  const refusal = isPlainObject(value) ? whyForeign(value, place) : undefined;
  if (refusal) problems.at(refusal.place, refusal.message);
  else validate(scenarioSchema, value, place, problems);
  if (refusal || !isPlainObject(value)) return undefined;

  const spec = { ...validKeys(headSchema, value), cluster: validKeys(clusterSchema, value.cluster) };
  const mistaken = [
    ...keysLeftOut(value, { ...spec, variants: [] }),
    ...keysLeftOut(value.cluster, spec.cluster).map((key) => `cluster.${key}`),
  ];
  const scenario: Scenario = { file, place, spec, mistaken, variants: [] };
  const hasDefaults = !mistaken.includes("defaults");
  scenario.variants = itemsOf(value.variants).map((item, index) =>
    readVariant(scenario, isPlainObject(item) ? item : {}, within(place, "variants", index), hasDefaults),
  );
  return scenario;
}

/** Recognises a file of another format, for which a list of unknown keys would hide the real mistake. */
function whyForeign(value: Record<string, unknown>, place: Place): { place: Place; message: string } | undefined {
  const version = value.formatVersion;
  if ((typeof version === "number" || typeof version === "string") && Number(version) >= SCENARIO_VERSION + 1) {
    const message = `${version} is newer than this drainlab reads (${SCENARIO_VERSION}); upgrade drainlab`;
    return { place: within(place, "formatVersion"), message };
  }
  if (!("formatVersion" in value || "variants" in value) && ("kind" in value || "spec" in value)) {
    const message =
      "this is a Kubernetes manifest or patch, not a scenario; `drainlab verify -f` tests manifests, and in a folder of scenarios it belongs in a subfolder";
    return { place, message };
  }
  return undefined;
}

function readVariant(scenario: Scenario, value: Record<string, unknown>, place: Place, hasDefaults: boolean): Variant {
  const spec = validKeys(variantSchema, value);
  // zod orders keys as the schema does, and names follow the order of the file.
  const axisOrder = spec.axes && isPlainObject(value.axes) ? (Object.keys(value.axes) as AxisName[]) : [];
  return {
    scenario,
    place,
    name: spec.name ?? (typeof value.name === "string" ? value.name : undefined),
    spec,
    // These are the patches as written, because zod's copy drops some keys.
    patches: itemsOf(value.patches).flatMap((patch, index) =>
      isPatch(patch) ? [{ patch, place: within(place, "patches", index) }] : [],
    ),
    axes: axisOrder.map((setting) => toAxis(setting, spec.axes?.[setting] ?? [])),
    hasAllSettings: hasDefaults && ["set", "axes", "extends"].every((key) => !(key in value) || key in spec),
  };
}

function keysLeftOut(written: unknown, read: object): string[] {
  return Object.keys(isPlainObject(written) ? written : {}).filter((key) => !(key in read));
}

function isPatch(value: unknown): value is z.output<typeof patchSchema> {
  return patchSchema.safeParse(value).success;
}

export function itemsOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function namesOf(variants: readonly Variant[]): string[] {
  return [...new Set(variants.flatMap((variant) => variant.name ?? []))];
}
