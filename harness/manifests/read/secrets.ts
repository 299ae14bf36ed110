import { isPlainObject } from "../../basics/plain-object.js";
import { credentialsIn, namesCredential } from "../../secrets/credentials.js";
import { isAddress } from "../../secrets/secret-forms.js";

const textOf = (value: unknown): string[] =>
  typeof value === "object" || value === undefined ? [] : [`${value as string}`];
const entriesOf = (map: unknown): [string, unknown][] => (isPlainObject(map) ? Object.entries(map) : [["", map]]);
const valuesOf = (map: unknown): string[] => entriesOf(map).flatMap(([, value]) => textOf(value));

// A number, a duration, a short word or a path. Messages need these, so under a harmless name they are no secret.
const SETTING = /^(-?[\d.]{1,7}[a-z]{0,2}|[a-z]{1,7}|production|development|(\/[a-z._-]*)+)$/i;

function ofVariable(name: string, value: unknown): string[] {
  return textOf(value).filter((text) => namesCredential(name) || !(SETTING.test(text) || isAddress(text)));
}

function ofField(key: string, value: unknown): string[] {
  if (key === "env" || key === "httpHeaders") {
    const pairs = Array.isArray(value) ? value : [value];
    return pairs.flatMap((pair: unknown) =>
      isPlainObject(pair) && "name" in pair
        ? ofVariable(String(pair.name), pair.value)
        : entriesOf(pair).flatMap((entry) => ofVariable(...entry)),
    );
  }
  if (key === "command" || key === "args") return credentialsIn([value].flat().flatMap(textOf).join("\n"));
  return [];
}

function ofObject({ kind, data, stringData }: Record<string, unknown>): string[] {
  const withDecoded = (text: string): string[] => [text, Buffer.from(text, "base64").toString()];
  if (kind === "Secret") return [...valuesOf(stringData), ...valuesOf(data).flatMap(withDecoded)];
  if (kind !== "ConfigMap") return [];
  // A file of code often has lines such as `token = next()`, so only one-line values are searched.
  return entriesOf(data).flatMap(([key, value]) =>
    textOf(value).flatMap((text) => (namesCredential(key) ? text : text.includes("\n") ? [] : credentialsIn(text))),
  );
}

/**
 * The values that no output may show: those of Secrets, the literal values of `env` and of probes' headers, and
 * credentials in commands and ConfigMaps. The objects may be whole, patches, or of a wrong shape.
 */
export function secretsOf(objects: unknown[]): string[] {
  const [secrets, names] = [new Set<string>(), new Set<unknown>()];
  function visit(value: unknown): void {
    if (Array.isArray(value)) return value.forEach(visit);
    if (!isPlainObject(value)) return;
    for (const secret of ofObject(value)) secrets.add(secret);
    if (isPlainObject(value.metadata)) names.add(value.metadata.name).add(value.metadata.namespace);
    if ("image" in value) names.add(value.name).add(value.image);
    for (const key in value) {
      for (const secret of ofField(key, value[key])) secrets.add(secret);
      visit(value[key]);
    }
  }
  visit(objects);
  // Reports show the names of objects and pods. Hiding one would spoil them, and reveal that it is the password.
  return [...secrets].filter((text) => !names.has(text.trim()) && !names.has(text.trim().replace(/-\d{1,2}$/, "")));
}

/** The secrets of all manifests, including those that the copy leaves out. */
export const secretsIn = (manifests: { value: unknown }[]): string[] => secretsOf(manifests.map(({ value }) => value));
