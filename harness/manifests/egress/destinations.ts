import { BlockList, isIP } from "node:net";
import { show } from "../../text/wording.js";

/** What `--allow-egress` opens to a copy. `text` is as the user wrote it. With no port, every port is open. */
export type Destination = { text: string; port?: number } & Place;

type Place =
  | { kind: "all" }
  | { kind: "host"; host: string }
  | { kind: "network"; address: string; prefix: number }
  | { kind: "namespace"; namespace: string }
  | { kind: "service"; namespace: string; name: string };

const FORMS = "all, a host name, an address, a CIDR, NAME.NAMESPACE.svc or namespace/NAME, with an optional :PORT";
const LABEL = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;
const HOST_LABEL = /^\w([\w-]{0,61}\w)?$/;

const bare = (host: string): string => host.toLowerCase().replace(/^\[(.*)\]$|\.$/, "$1");
const familyOf = (address: string): "ipv4" | "ipv6" => (isIP(address) === 6 ? "ipv6" : "ipv4");

/** The Service in `[POD.]NAME.NAMESPACE.svc[.cluster.local]`. */
function serviceIn(host: string): { name: string; namespace: string } | undefined {
  const [, name, namespace] = /(?:^|\.)([^.]+)\.([^.]+)\.svc(?:\.cluster(?:\.local)?)?$/.exec(host) ?? [];
  return name && namespace ? { name, namespace } : undefined;
}

/** Returns a message if the text is not valid. */
function placeOf(text: string): Place | string {
  if (text === "all") return { kind: "all" };
  const [first = "", second, ...more] = text.split("/");
  if (more.length > 0) return `expected ${FORMS}`;
  if (first === "namespace" && second !== undefined)
    return LABEL.test(second) ? { kind: "namespace", namespace: second } : "that is not the name of a namespace";
  if (isIP(first) && !first.includes("%")) {
    const bits = isIP(first) === 6 ? 128 : 32;
    if (second !== undefined && !(/^\d+$/.test(second) && Number(second) <= bits))
      return `a prefix is from 0 to ${bits}`;
    return { kind: "network", address: first, prefix: Number(second ?? bits) };
  }
  if (text.includes("*")) return "a firewall cannot match a wildcard; name each host, or a CIDR";
  if (/^[\d.]+$/.test(first)) return "that is not an IPv4 address";
  if (second !== undefined || text.length > 253 || !text.split(".").every((label) => HOST_LABEL.test(label)))
    return `expected ${FORMS}`;
  if (text === "localhost") return "in a pod, localhost is the pod itself; name the address of your machine";
  const service = serviceIn(text);
  return service ? { kind: "service", ...service } : { kind: "host", host: text };
}

function destinationOf(text: string): Destination | string {
  if (text.includes("://")) return "expected a host and port, such as db.example.com:5432, and no URL";
  if (text.includes(",")) return "give the flag once for each destination";
  // An IPv6 address is full of colons, so it has a port only after brackets.
  const [, where = text, digits] = /^(\[.*\]|[^:]*):([^:]*)$/.exec(text) ?? [];
  const place = placeOf(bare(where));
  if (typeof place === "string") return place;
  if (digits === undefined) return { text, ...place };
  const port = /^\d+$/.test(digits) ? Number(digits) : 0;
  return port >= 1 && port <= 65535 ? { text, port, ...place } : "a port is from 1 to 65535";
}

/** Returns the valid destinations, and calls `blame` with a message for each invalid one. */
export function parseDestinations(texts: readonly string[], blame: (message: string) => void): Destination[] {
  return [...new Set(texts)].flatMap((text) => {
    const destination = destinationOf(text);
    if (typeof destination !== "string") return [destination];
    // A connection string may hold a password.
    blame(`${show(text.replace(/(^|(?<=\/\/))[^/]*@/, "…@"))}: ${destination}`);
    return [];
  });
}

/** Whether the copy is not confined at all. */
export const opensAll = (destinations: readonly Destination[]): boolean =>
  destinations.some(({ kind, port }) => kind === "all" && port === undefined);

function covers(place: Place, host: string): boolean {
  const labels = host.split(".");
  // A pod's resolver completes NAME.NAMESPACE to a Service.
  const service = serviceIn(labels.length === 2 ? `${host}.svc` : host);
  switch (place.kind) {
    case "all":
      return true;
    case "host":
      return place.host === host;
    case "namespace":
      return place.namespace === service?.namespace;
    case "service":
      return place.namespace === service?.namespace && place.name === service.name;
    case "network": {
      if (!isIP(host) || familyOf(host) !== familyOf(place.address)) return false;
      const network = new BlockList();
      network.addSubnet(place.address, place.prefix, familyOf(place.address));
      return network.check(host, familyOf(host));
    }
  }
}

/**
 * Goes by the text alone. Nothing is looked up, so a name is never known to lie in a CIDR.
 * If the port is not known, any open port of that host counts.
 */
export function allows(destinations: readonly Destination[], host: string, port?: number): boolean {
  return destinations.some(
    (it) => (it.port === undefined || port === undefined || it.port === port) && covers(it, bare(host)),
  );
}

/** The note on egress that the plan and every report show. */
export function describeEgress(destinations: readonly Destination[]): string {
  if (opensAll(destinations)) return "Egress: all is open, by --allow-egress all";
  const usual = "Egress: the copy reaches only its own namespace, DNS and a mesh's control plane";
  const opened = destinations.map(({ text }) => text).join(", ");
  return opened ? `${usual}, and by --allow-egress ${opened}` : `${usual}; --allow-egress opens more`;
}

/** Picks that note from a workload's notes, for a report that leaves out the others. */
export const egressNotes = (notes: readonly string[] = []): string[] =>
  notes.filter((note) => note.startsWith("Egress: "));
