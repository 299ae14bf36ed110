/** Lists the addresses in a copy's configuration, and what happens to each. */
import { groupBy } from "../../basics/tally.js";
import { isBuiltIn, nameOfObject, valueAt, type KubeObject } from "../../model/kubernetes/objects.js";
import { hostAndPort } from "../../text/address.js";
import { hasRole, isService, itemsOf, listOf, podSpecsIn } from "../pods.js";
import { expanded, textsOf } from "../texts.js";
import { allows, type Destination } from "./destinations.js";
import { DOMAIN, hostsIn, type Host } from "./hosts.js";
import { namesFor, replaceOwn, type Names } from "./own-services.js";

/** An address as the plan lists it. It holds no secret, so it is safe to print and to record. */
export interface Address {
  fate: "rewritten" | "blocked" | "allowed" | "nowhere";
  /** A host, with its port if that is known. Left out for an address in a Secret. */
  address?: string;
  /** Such as `job/migrate (DATABASE_URL)`. */
  where: string[];
}

type Found = Host & { key: string };

/** A placeholder for the trial's namespace. It is not a valid name, so no input has it. */
const THE_COPY = "the_copy";

function endpointsOf(object: KubeObject): Host[] {
  const onPorts = (hosts: unknown[], ports: unknown): Host[] => {
    const numbers = itemsOf(ports).flatMap(({ port }) => Number(port) || []);
    return hosts
      .filter((host) => typeof host === "string")
      .flatMap((host) => (numbers.length > 0 ? numbers.map((port) => ({ host, port })) : { host }));
  };
  if (!isBuiltIn(object)) return [];
  const inSlice = itemsOf(object.endpoints).flatMap(({ addresses }) => listOf(addresses));
  if (object.kind === "EndpointSlice") return onPorts(inSlice, object.ports);
  const ipsOf = (addresses: unknown): unknown[] => itemsOf(addresses).map(({ ip }) => ip);
  return itemsOf(object.subsets).flatMap(({ addresses, ports }) => onPorts(ipsOf(addresses), ports));
}

/** The addresses that Kubernetes has a field for. */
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
    // POD.SERVICE is inside. A name from hostAliases is skipped too, since its IP address is listed in its place.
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
      const outside = allows(allowed, host, port) ? "allowed" : "blocked";
      const fate = /[.:]/.test(host) ? outside : "nowhere";
      own.push({ fate, address: port === undefined ? host : hostAndPort(host, port), key });
    }
    if (isService(object) && hasNoEndpoints(object, objects))
      own.push({ fate: "nowhere", address: String(object.metadata.name), key: "no selector and no endpoints" });
    return own.map(({ fate, address, key }) => ({
      fate,
      address: object.kind === "Secret" ? undefined : address,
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
  return `${HEADINGS[fate]}: ${address === undefined ? "an address" : `${address},`} in ${where.join(", ")}${flag}`;
}

export const describeAddresses = (addresses: Address[]): string[] =>
  Object.keys(HEADINGS).flatMap((fate) => addresses.filter((it) => it.fate === fate).map(describe));

/** A hint for the message about a pod that fails. Undefined if the plan knows of no blocked address. */
export function whatIsBlocked({ addresses }: { addresses: Address[] }): string | undefined {
  const lines = describeAddresses(addresses.filter(({ fate }) => fate === "blocked"));
  return lines.length > 0 ? `The copy has no way out. ${lines.join(". ")}.` : undefined;
}
