import { isPlainObject } from "../plain-object.js";
import type { Copy } from "./copy.js";
import { isBuiltIn, mapsIn, type KubeObject } from "./objects.js";

/** An object of a copy as it goes into `namespace`, with what named the input's own namespaces naming that one. */
export function moveTo(
  namespace: string,
  original: KubeObject,
  { namespaces, services }: Pick<Copy, "namespaces" | "services">,
): KubeObject {
  const anyOf = (names: string[]): string => names.map((name) => name.replace(/[^\w-]/g, "\\$&")).join("|");
  const address = new RegExp(`(?<![\\w-])(${anyOf(services)})\\.(?:${anyOf(namespaces)})(?=\\.svc\\b|[^\\w.-]|$)`, "g");
  const moved = (text: string): string => text.replace(address, `$1.${namespace}`);
  const object = JSON.parse(JSON.stringify(original), (_, value: unknown) =>
    typeof value === "string" ? moved(value) : value,
  ) as KubeObject;
  if (!isBuiltIn(object)) return object;

  if (object.kind === "Secret" && isPlainObject(object.data)) {
    for (const [key, encoded] of Object.entries(object.data)) {
      // Latin-1 gives every byte back as it was.
      const text = Buffer.from(String(encoded), "base64").toString("latin1");
      if (moved(text) !== text) object.data[key] = Buffer.from(moved(text), "latin1").toString("base64");
    }
  }
  if (object.kind.endsWith("RoleBinding")) {
    for (const [subject] of mapsIn(object.subjects)) {
      if (namespaces.includes(subject.namespace as string)) subject.namespace = namespace;
    }
  }
  // Each trial's service accounts need their own.
  if (object.kind === "ClusterRoleBinding") object.metadata.name = `${object.metadata.name}-${namespace}`;
  return object;
}
