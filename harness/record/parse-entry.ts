import type { z } from "zod";
import { isPlainObject } from "../basics/plain-object.js";
import type { Sources, Stamp } from "./entries.js";
import { CLIENT_ENTRIES } from "./sources/client.js";
import { MOST_MS } from "./sources/fields.js";
import { HARNESS_ENTRIES } from "./sources/harness.js";
import { KUBERNETES_ENTRIES } from "./sources/kubernetes.js";
import { PROBE_ENTRIES } from "./sources/probe.js";

/**
 * The schemas that lines are checked against. The lines that each request adds are too many to check, and a bad one
 * leaves a gap that the analysis sees. An app's log holds whatever the app printed, so an odd line there is no damage.
 */
const CHECKED: { [Source in keyof Sources]?: Record<string, z.ZodType | undefined> } = {
  harness: HARNESS_ENTRIES,
  kubernetes: KUBERNETES_ENTRIES,
  gateway: { pod: KUBERNETES_ENTRIES.pod },
  client: CLIENT_ENTRIES,
  probe: { ...PROBE_ENTRIES, start: undefined, end: undefined },
};

/** An entry of an unknown type is accepted, and so is an unknown field, because a later version may have added it. */
function isEntry(source: keyof Sources, value: unknown): value is Sources[keyof Sources] & Stamp {
  if (!isPlainObject(value) || typeof value.type !== "string") return false;
  if (typeof value.atMs !== "number" || Math.abs(value.atMs) > MOST_MS) return false;
  const schemas = CHECKED[source] ?? {};
  const schema = Object.hasOwn(schemas, value.type) ? schemas[value.type] : undefined;
  return schema?.validate(value) ?? true;
}

/** Returns `undefined` for a line that is damaged. */
export function parseEntry(source: keyof Sources, json: string): (Sources[keyof Sources] & Stamp) | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return isEntry(source, value) ? value : undefined;
  } catch {
    return undefined;
  }
}
