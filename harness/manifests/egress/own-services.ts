/** Decides which `SERVICE.NAMESPACE` addresses mean a Service of the copy. */
import { valueAt, type KubeObject } from "../../model/kubernetes/objects.js";
import { textsOf } from "../texts.js";
import { allows, type Destination } from "./destinations.js";
import { DOMAIN, hostsIn } from "./hosts.js";

export interface Names {
  /** The input's namespaces, which all become the trial's one. */
  namespaces: string[];
  services: string[];
  /** Each `SERVICE.NAMESPACE` that is taken to mean a Service of the input that has no namespace. */
  aliases?: string[];
}

const SERVICE_AND_NAMESPACE = /(?<![\w-])([\w-]+)\.([\w-]+)(?=\.svc\b|[^\w.-]|$)/g;

/**
 * A Service with no namespace is in whichever one it is applied to, so any `SERVICE.NAMESPACE` may mean it.
 * Returns the aliases that `objects` use, except those that `--allow-egress` names as the real Service.
 */
export function aliasesIn(objects: KubeObject[], withoutNamespace: string[], allowed: Destination[]): string[] {
  const texts = objects.flatMap(textsOf);
  const inFull = [...objects.map((it) => JSON.stringify(it)), ...texts.map(({ text }) => text)].flatMap(
    (text) => text.replace(/\\[nrt]/g, " ").match(/(?<![\w-])[\w-]+\.[a-z\d-]+(?=\.svc\b)/g) ?? [],
  );
  const inShort = texts
    .flatMap(({ key, text }) => hostsIn(text, key))
    .flatMap(({ host }) => (/^[\w-]+\.[a-z\d-]+$/.test(host) && !DOMAIN.test(host) ? host : []));
  const named = allowed.filter(({ kind }) => kind !== "all");
  return [...new Set([...inFull, ...inShort])].filter(
    (alias) => withoutNamespace.includes(alias.split(".")[0] ?? "") && !allows(named, alias),
  );
}

/** Replaces each `SERVICE.NAMESPACE` that stands for a Service of the copy. */
export function replaceOwn(text: string, names: Names, replace: (service: string, address: string) => string): string {
  return text.replace(SERVICE_AND_NAMESPACE, (address, service: string, namespace: string) => {
    const isInCopy = names.namespaces.includes(namespace) || names.aliases?.includes(address);
    return isInCopy && names.services.includes(service) ? replace(service, address) : address;
  });
}

/** An ExternalName that points to its own name means another namespace's Service. Rewritten, it would be a loop. */
export const namesFor = (object: KubeObject, names: Names): Names =>
  valueAt(object, "spec", "externalName")
    ? { ...names, services: names.services.filter((name) => name !== object.metadata.name) }
    : names;
