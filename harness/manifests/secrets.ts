import { isPlainObject } from "../plain-object.js";
import type { Manifest } from "./read.js";

/** The values of the input's Secrets, whether or not a copy gets them. */
export function secretsIn(manifests: Manifest[]): string[] {
  const valuesOf = (map: unknown): string[] =>
    Object.values(isPlainObject(map) ? map : {}).flatMap((value) =>
      typeof value === "string" || typeof value === "number" ? String(value) : [],
    );
  return manifests
    .filter(({ kind }) => kind === "Secret")
    .flatMap(({ value }) => [
      ...valuesOf(value.stringData),
      ...valuesOf(value.data).flatMap((encoded) => [encoded, Buffer.from(encoded, "base64").toString()]),
    ]);
}
