/** Finds what is under test in the input: the workload, its Service, its port and its host name. */
import type { Problems } from "../../input/problems.js";
import { CONTROLLERS, meansKind, podSpecOf, valueAt, type KubeObject } from "../../model/kubernetes/objects.js";
import { within } from "../../model/place.js";
import { alternatives, show, suggest } from "../../text/wording.js";
import { nameOf, type Inventory, type Workload } from "../read/inventory.js";
import type { Manifest } from "../read/read.js";
import { servicesOf } from "../relations.js";
import { isRoute, leadsTo } from "../route/backends.js";
import type { WorkloadOptions } from "./options.js";
import { isBehind, pickServiceTarget, servesNothing, serviceTargetsOf, type ServiceTarget } from "./port.js";
import { spokenAt, type Spoken } from "./protocol.js";

/** The Service that drainlab adds for a workload that has none. */
const OUR_SERVICE = "drainlab";

/** How requests reach the workload under test. */
export interface Entrance {
  serviceTarget: ServiceTarget;
  spoken: Spoken;
  /** The Service that drainlab adds, if the input has none for the workload or no port gets traffic. */
  added: Manifest | undefined;
  /** The index of the container behind that port. */
  container: number;
  host: string | undefined;
  /** The Ingresses and HTTPRoutes that lead to that port. */
  routes: KubeObject[];
}

export function pickWorkload(inventory: Inventory, input: Manifest[], options: WorkloadOptions): Workload | undefined {
  const candidates = inventory.workloads.filter(({ kind }) => CONTROLLERS.some((controller) => controller === kind));
  if (candidates.length === 0) {
    const kinds = [...new Set(input.map(({ kind }) => kind))];
    const found = kinds.length > 0 ? `each object is a ${alternatives(kinds)}` : "it has no Kubernetes object";
    return options.blame("manifests", `there is no Deployment, StatefulSet or DaemonSet to test: ${found}`);
  }
  const [name, word] = options.name?.split("/").reverse() ?? [];
  const named = candidates.filter((it) => !name || (it.name === name && (!word || meansKind(word, it.kind))));
  if (named.length === 1) return named[0];
  if (named.length === 0) {
    const hint = suggest(options.name ?? "", candidates.map(nameOf));
    return options.blame("name", `there is no workload ${show(options.name)}${hint}`);
  }
  const names = named.map(nameOf).join(", ");
  return options.blame("name", `there are ${named.length} workloads; name the one to test: ${names}`);
}

export function pickEntrance(
  workload: Workload,
  inventory: Inventory,
  input: Manifest[],
  options: WorkloadOptions,
  problems: Problems,
): Entrance | undefined {
  const { service: wanted, port, protocol } = options;
  if (protocol === "none") return noEntrance(workload, undefined);
  const subject = nameOf(workload);
  const own = servicesOf(workload, inventory);
  const services = own.filter(({ name }) => wanted === undefined || name === wanted.split("/").at(-1));
  if (wanted !== undefined && services.length === 0) {
    const names = own.map(({ name }) => name);
    return options.blame("service", `no Service ${show(wanted)} selects ${subject}${suggest(wanted, names)}`);
  }
  if (services.length === 0 && refuseIdleServices(workload, inventory, problems)) return undefined;

  const published = services.flatMap(({ name, spec }) => serviceTargetsOf(name, spec));
  const targets = services.length > 0 ? published : containerTargetsOf(workload, port);
  if (
    [wanted, port, protocol].every((it) => it === undefined) &&
    servesNothing(targets) &&
    !targets.some((it) => routesTo(it, input).length > 0)
  )
    return noEntrance(
      workload,
      targets.length === 0 ? "it has no TCP port" : "its only ports are for metrics or probes",
    );
  if (services.length + targets.length === 0)
    return options.blame("port", `${subject} has no Service and declares no port; name the one that it listens on`);
  const candidates = targets.map((it) => ({ ...it, isRouted: routesTo(it, input).length > 0 }));
  const picked = pickServiceTarget(candidates, port, protocol);
  if ("refusal" in picked) return options.blame("port", picked.refusal);

  const { containers, initContainers } = workload.pod.spec;
  const container = containers.findIndex((it) => isBehind(picked, it));
  const isDeclared = container >= 0 || initContainers?.some((it) => isBehind(picked, it));
  if (!isDeclared && !/^\d+$/.test(picked.target)) {
    const { place } = services.find(({ name }) => name === picked.service) ?? workload;
    problems.at(within(place, "spec", "ports"), `no container of ${subject} has a port named ${show(picked.target)}`);
    return undefined;
  }
  const [host] = routesTo(picked, input).flat();
  return {
    serviceTarget: picked,
    spoken: spokenAt(picked, rawContainersOf(workload)[Math.max(0, container)], protocol),
    added: services.length > 0 ? undefined : serviceFor(workload, picked),
    container: Math.max(0, container),
    host: host?.replace(/^\*/, "drainlab"),
    routes: input.flatMap(({ kind, value }) =>
      isRoute(kind) && leadsTo(picked, value.spec) ? (value as KubeObject) : [],
    ),
  };
}

const rawContainersOf = ({ value }: Workload): unknown[] => podSpecOf(value as KubeObject)?.containers ?? [];

/** A headless Service with no port takes no traffic, and its endpoints still show when each pod is ready. */
function noEntrance(workload: Workload, because: string | undefined): Entrance {
  const serviceTarget = {
    service: OUR_SERVICE,
    isHeadless: true,
    port: 0,
    name: undefined,
    target: "",
    appProtocol: undefined,
  };
  const added = serviceFor(workload, serviceTarget);
  return {
    serviceTarget,
    spoken: { protocol: "none", tls: false, because },
    added,
    container: 0,
    host: undefined,
    routes: [],
  };
}

/** A Service that selects no workload at all was most likely meant for this one. */
function refuseIdleServices(workload: Workload, inventory: Inventory, problems: Problems): boolean {
  const used = inventory.workloads.flatMap((other) => servicesOf(other, inventory));
  const idle = inventory.services.filter((it) => !used.includes(it) && Object.keys(it.spec.selector ?? {}).length > 0);
  const listed = (labels: object | null | undefined): string =>
    Object.entries(labels ?? {})
      .map((pair) => pair.join("="))
      .join(",") || "no labels";
  const podLabels = `the pods of ${nameOf(workload)} have ${listed(workload.pod.metadata?.labels)}`;
  for (const { place, spec, name } of idle) {
    const mismatch = `service/${name} selects nothing: it asks for ${listed(spec.selector)}, and ${podLabels}`;
    problems.at(within(place, "spec", "selector"), `${mismatch}. Make the labels and the namespaces agree`);
  }
  return idle.length > 0;
}

function containerTargetsOf({ pod }: Workload, wanted: string | undefined): ServiceTarget[] {
  const ports = pod.spec.containers
    .flatMap((container) => container.ports ?? [])
    .map(({ containerPort, name, protocol }) => ({ port: containerPort, name, protocol }));
  // A container need not declare the port that it listens on.
  const isOther = /^\d+$/.test(wanted ?? "") && !ports.some(({ port }) => port === Number(wanted));
  return serviceTargetsOf(OUR_SERVICE, { ports: isOther ? [{ port: Number(wanted) }] : ports });
}

function serviceFor({ pod, place, metadata }: Workload, { port, name }: ServiceTarget): Manifest {
  const head = { apiVersion: "v1", kind: "Service" };
  const spec = { selector: pod.metadata?.labels, ...(port ? { ports: [{ port, name }] } : { clusterIP: "None" }) };
  return { ...head, place, value: { ...head, metadata: { name: OUR_SERVICE, namespace: metadata.namespace }, spec } };
}

/** The host names of each rule of an Ingress, and of each HTTPRoute, that leads to this port. */
function routesTo(target: ServiceTarget, input: Manifest[]): string[][] {
  const hostsOf = (rule: unknown): string[] =>
    [valueAt(rule, "host") ?? valueAt(rule, "hostnames")].flat().filter((it) => typeof it === "string");
  return input.flatMap(({ kind, value }) => {
    if (!isRoute(kind)) return [];
    const rules = kind === "Ingress" ? valueAt(value, "spec", "rules") : value.spec;
    return [rules]
      .flat()
      .filter((rule) => leadsTo(target, rule))
      .map(hostsOf);
  });
}
