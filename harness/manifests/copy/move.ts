import { isPlainObject } from "../../basics/plain-object.js";
import { isBuiltIn, mapsIn, type KubeObject } from "../../model/kubernetes/objects.js";
import { namesFor, replaceOwn, type Names } from "../egress/own-services.js";

/** Returns the object as it goes into `namespace`, with its references to the input's namespaces rewritten. */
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
  // The name is cluster-wide, and each trial's service accounts need a binding of their own.
  if (object.kind === "ClusterRoleBinding") object.metadata.name = `${object.metadata.name}-${namespace}`;
  return object;
}
