/** Where each address that a copy is configured with leads. */
import { isBuiltIn, nameOfObject, valueAt, type KubeObject } from "../../model/kubernetes/objects.js";
import { groupBy } from "../../tally.js";
import { hostAndPort } from "../../text/address.js";
import type { Copy } from "../copy/copy.js";
import { namesFor, replaceOwn, type Names } from "../copy/move.js";
import { hasRole, itemsOf, listOf, podSpecsIn } from "../pods.js";
import { expanded, textsOf } from "../texts.js";
import { allows, type Destination } from "./destinations.js";
import { DOMAIN, hostsIn, type Host } from "./hosts.js";

/** It is safe to print and to record. */
export interface Address {
  fate: "rewritten" | "blocked" | "allowed" | "nowhere";
  /** A host, with its port where that is known. Left out for one in a Secret. */
  address?: string;
  /** Such as `job/migrate (DATABASE_URL)`. */
  where: string[];
}

type Found = Host & { key: string };

/** Stands for the namespace of a trial. It is no valid name, so no input has it. */
const THE_COPY = "the_copy";

const isService = (object: KubeObject): boolean => isBuiltIn(object) && object.kind === "Service";

/**
 * A Service with no namespace is in whichever one it is applied to, so any `SERVICE.NAMESPACE` may mean it.
 * Returns those that `objects` use, but for the ones that the user has asked to reach for real.
 */
export function aliasesIn(objects: KubeObject[], homeless: string[], allowed: Destination[]): string[] {
  const texts = objects.flatMap(textsOf);
  const inFull = [...objects.map((it) => JSON.stringify(it)), ...texts.map(({ text }) => text)].flatMap(
    (text) => text.replace(/\\[nrt]/g, " ").match(/(?<![\w-])[\w-]+\.[a-z\d-]+(?=\.svc\b)/g) ?? [],
  );
  const inShort = texts
    .flatMap(({ key, text }) => hostsIn(text, key))
    .flatMap(({ host }) => (/^[\w-]+\.[a-z\d-]+$/.test(host) && !DOMAIN.test(host) ? host : []));
  const named = allowed.filter(({ kind }) => kind !== "all");
  return [...new Set([...inFull, ...inShort])].filter(
    (alias) => homeless.includes(alias.split(".")[0] ?? "") && !allows(named, alias),
  );
}

function endpointsOf(object: KubeObject): Host[] {
  const onPorts = (hosts: unknown[], ports: unknown): Host[] => {
    const numbers = itemsOf(ports).flatMap(({ port }) => Number(port) || []);
    return hosts
      .filter((host) => typeof host === "string")
      .flatMap((host) => (numbers.length > 0 ? numbers.map((port) => ({ host, port })) : { host }));
  };
  const addressesOf = (endpoints: unknown): unknown[] => itemsOf(endpoints).flatMap((it) => listOf(it.addresses));
  if (!isBuiltIn(object)) return [];
  if (object.kind === "EndpointSlice") return onPorts(addressesOf(object.endpoints), object.ports);
  return itemsOf(object.subsets).flatMap(({ addresses, ports }) =>
    onPorts(
      itemsOf(addresses).map(({ ip }) => ip),
      ports,
    ),
  );
}

/** Those that Kubernetes has a field for. */
function inFields(object: KubeObject, objects: KubeObject[]): Found[] {
  const ofPods = podSpecsIn(object).flatMap(({ hostAliases, dnsConfig }) => [
    ...itemsOf(hostAliases).map(({ ip }) => ({ key: "hostAliases", host: String(ip) })),
    ...listOf(valueAt(dnsConfig, "nameservers")).map((ip) => ({ key: "dnsConfig", host: String(ip), port: 53 })),
  ]);
  const api = { key: "has an RBAC role", host: "kubernetes.default.svc", port: 443 };
  return [
    ...ofPods.filter(({ host }) => !/^(127\.|::1$|0\.0\.0\.0$)/.test(host)),
    ...endpointsOf(object).map((it) => ({ ...it, key: "addresses" })),
    ...(hasRole(object, objects) ? [api] : []),
  ];
}

function hasNoEndpoints({ metadata: { name }, spec }: KubeObject, objects: KubeObject[]): boolean {
  const isItsOwn = ({ kind, metadata }: KubeObject): boolean =>
    kind === "Endpoints" ? metadata.name === name : metadata.labels?.["kubernetes.io/service-name"] === name;
  const selects = Object.keys(valueAt(spec, "selector") ?? {}).length > 0;
  return !selects && !valueAt(spec, "externalName") && !objects.some(isItsOwn);
}

export function addressesOf(objects: KubeObject[], copy: Names, allowed: Destination[]): Address[] {
  const aliased = objects
    .flatMap(podSpecsIn)
    .flatMap(({ hostAliases }) => itemsOf(hostAliases).flatMap(({ hostnames }) => listOf(hostnames)));
  const isInside = (host: string): boolean => {
    const labels = host.replace(/\.svc(\..*)?$/, "").split(".");
    const isShort = labels.length <= 2 && !host.includes(".svc") && !DOMAIN.test(host);
    // POD.SERVICE, and a name of the hosts file, whose address is listed instead.
    return (
      labels.includes(THE_COPY) || (isShort && copy.services.includes(labels.at(-1) ?? "")) || aliased.includes(host)
    );
  };

  const all = objects.flatMap((object) => {
    const own: { fate: Address["fate"]; address: string; key: string }[] = [];
    const moved = textsOf(object).map(({ key, text }) => {
      const after = replaceOwn(text, namesFor(object, copy), (service, address) => {
        own.push({ fate: "rewritten", address: `${address}.svc`, key });
        return `${service}.${THE_COPY}`;
      });
      return { key, text: after };
    });
    const inTexts = expanded(moved).flatMap(({ key, text }): Found[] =>
      isService(object)
        ? [{ key, host: text.toLowerCase().replace(/\.$/, "") }]
        : hostsIn(text, key).map((it) => ({ ...it, key })),
    );
    for (const { host, port, key } of [...inTexts, ...inFields(object, objects)].filter((it) => !isInside(it.host))) {
      // A name with no dot is looked up in the copy's own namespace.
      const fate = !/[.:]/.test(host) ? "nowhere" : allows(allowed, host, port) ? "allowed" : "blocked";
      own.push({ fate, address: port === undefined ? host : hostAndPort(host, port), key });
    }
    if (isService(object) && hasNoEndpoints(object, objects))
      own.push({ fate: "nowhere", address: String(object.metadata.name), key: "no selector and no endpoints" });
    return own.map(({ fate, address, key }) => ({
      ...{ fate, address: object.kind === "Secret" ? undefined : address },
      where: `${nameOfObject(object)} (${key})`,
    }));
  });
  return [...groupBy(all, ({ fate, address }) => `${fate} ${address}`).values()].flatMap((same): Address | [] =>
    same[0] ? { ...same[0], where: [...new Set(same.map(({ where }) => where))] } : [],
  );
}

const HEADINGS = {
  rewritten: "Rewritten to the copy's own Service",
  nowhere: "Leads nowhere in the copy (--with adds what is missing)",
  allowed: "Allowed by --allow-egress",
  blocked: "Blocked",
};

function describe({ fate, address, where }: Address): string {
  const flag = fate === "blocked" ? `; --allow-egress ${address ?? "HOST:PORT"} opens it` : "";
  return `${address === undefined ? "an address" : `${address},`} in ${where.join(", ")}${flag}`;
}

/** One line for each. */
export const describeAddresses = (addresses: Address[]): string[] =>
  Object.entries(HEADINGS).flatMap(([fate, heading]) =>
    addresses.filter((it) => it.fate === fate).map((it) => `${heading}: ${describe(it)}`),
  );

/** For the message about a pod that fails. Undefined where the plan knows of no blocked address. */
export function whatIsBlocked({ addresses }: Pick<Copy, "addresses">): string | undefined {
  const lines = describeAddresses(addresses.filter(({ fate }) => fate === "blocked"));
  return lines.length > 0 ? `The copy has no way out. ${lines.join(". ")}.` : undefined;
}
