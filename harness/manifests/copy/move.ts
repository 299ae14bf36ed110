import { isBuiltIn, mapsIn, valueAt, type KubeObject } from "../../model/kubernetes/objects.js";
import { isPlainObject } from "../../plain-object.js";
import type { Copy } from "./copy.js";

/** What decides which addresses are the copy's own. */
export type Names = Pick<Copy, "namespaces" | "services"> & Partial<Pick<Copy, "aliases">>;

const SERVICE_AND_NAMESPACE = /(?<![\w-])([\w-]+)\.([\w-]+)(?=\.svc\b|[^\w.-]|$)/g;

/** Replaces each `SERVICE.NAMESPACE` that stands for a Service of the copy. */
export function replaceOwn(
  text: string,
  { namespaces, services, aliases = [] }: Names,
  replacement: (service: string, address: string) => string,
): string {
  return text.replace(SERVICE_AND_NAMESPACE, (address, service: string, namespace: string) => {
    const isOwn = services.includes(service) && (namespaces.includes(namespace) || aliases.includes(address));
    return isOwn ? replacement(service, address) : address;
  });
}

/** An ExternalName to a Service of its own name means another namespace's, and would otherwise lead to itself. */
export const namesFor = (object: KubeObject, names: Names): Names =>
  valueAt(object, "spec", "externalName")
    ? { ...names, services: names.services.filter((name) => name !== object.metadata.name) }
    : names;

/** An object of a copy as it goes into `namespace`, with what named the input's own namespaces naming that one. */
export function moveTo(namespace: string, original: KubeObject, copy: Names): KubeObject {
  const names = namesFor(original, copy);
  const moved = (text: string): string => replaceOwn(text, names, (service) => `${service}.${namespace}`);
  const object = JSON.parse(JSON.stringify(original), (_, value: unknown) =>
    typeof value === "string" ? moved(value) : value,
  ) as KubeObject;
  if (!isBuiltIn(object)) return object;

  const inBase64 = object.kind === "Secret" ? object.data : object.binaryData;
  if (isPlainObject(inBase64)) {
    for (const [key, encoded] of Object.entries(inBase64)) {
      // Latin-1 gives every byte back as it was.
      const text = Buffer.from(String(encoded), "base64").toString("latin1");
      if (moved(text) !== text) inBase64[key] = Buffer.from(moved(text), "latin1").toString("base64");
    }
  }
  if (object.kind.endsWith("RoleBinding")) {
    for (const [subject] of mapsIn(object.subjects)) {
      if (names.namespaces.includes(subject.namespace as string)) subject.namespace = namespace;
    }
  }
  // Each trial's service accounts need their own.
  if (object.kind === "ClusterRoleBinding") object.metadata.name = `${object.metadata.name}-${namespace}`;
  return object;
}
