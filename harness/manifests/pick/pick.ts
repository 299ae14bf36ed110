/** Finds what is under test in the input: the workload, its Service, its port and its host name. */
import type { Problems } from "../../input/problems.js";
import { CONTROLLERS, mapsIn, meansKind, valueAt } from "../../model/kubernetes/objects.js";
import { within } from "../../model/place.js";
import { alternatives, show, suggest } from "../../text/wording.js";
import { nameOf, type Inventory, type Workload } from "../read/inventory.js";
import type { Manifest } from "../read/read.js";
import { servicesOf } from "../relations.js";
import type { WorkloadOptions } from "./options.js";
import { serviceTargetsOf, isBehind, pickServiceTarget, type ServiceTarget } from "./port.js";

/** The Service that drainlab adds for a workload that has none. */
const OUR_SERVICE = "drainlab";

export interface Entrance {
  serviceTarget: ServiceTarget;
  /** The Service, where it is not one of the input. */
  added: Manifest | undefined;
  /** The index of the container behind that port. */
  container: number;
  host: string | undefined;
}

export function pickWorkload({ workloads }: Inventory, input: Manifest[], wish: WorkloadOptions): Workload | undefined {
  const candidates = workloads.filter(({ kind }) => CONTROLLERS.some((controller) => controller === kind));
  const names = candidates.map(nameOf);
  if (candidates.length === 0) {
    const kinds = [...new Set(input.map(({ kind }) => kind))];
    const found = kinds.length > 0 ? `each object is a ${alternatives(kinds)}` : "it has no Kubernetes object";
    return wish.blame("manifests", `there is no Deployment, StatefulSet or DaemonSet to test: ${found}`);
  }
  const [name, word] = wish.name?.split("/").reverse() ?? [];
  const named = candidates.filter((it) => !name || (it.name === name && (!word || meansKind(word, it.kind))));
  if (named.length === 1) return named[0];
  if (named.length === 0)
    return wish.blame("name", `there is no workload ${show(wish.name)}${suggest(wish.name ?? "", names)}`);
  return wish.blame(
    "name",
    `there are ${named.length} workloads; name the one to test: ${named.map(nameOf).join(", ")}`,
  );
}

export function pickEntrance(
  workload: Workload,
  inventory: Inventory,
  input: Manifest[],
  wish: WorkloadOptions,
  problems: Problems,
): Entrance | undefined {
  const own = servicesOf(workload, inventory);
  const services = own.filter(({ name }) => wish.service === undefined || name === wish.service.split("/").at(-1));
  if (wish.service !== undefined && services.length === 0) {
    const names = own.map(({ name }) => name);
    return wish.blame(
      "service",
      `no Service ${show(wish.service)} selects ${nameOf(workload)}${suggest(wish.service, names)}`,
    );
  }
  if (services.length === 0 && refuseIdleServices(workload, inventory, problems)) return undefined;

  const serviceTargets =
    services.length > 0
      ? services.flatMap(({ name, spec }) => serviceTargetsOf(name, spec))
      : doorsOfContainers(workload, wish.port);
  if (services.length + serviceTargets.length === 0)
    return wish.blame(
      "port",
      `${nameOf(workload)} has no Service and declares no port; name the one that it listens on`,
    );
  const serviceTarget = pickServiceTarget(
    serviceTargets.map((it) => ({ ...it, isRouted: routesTo(it, input).length > 0 })),
    wish.port,
  );
  if ("refusal" in serviceTarget) return wish.blame("port", serviceTarget.refusal);

  const { containers, initContainers } = workload.pod.spec;
  const container = containers.findIndex((it) => isBehind(serviceTarget, it));
  if (
    container < 0 &&
    !initContainers?.some((it) => isBehind(serviceTarget, it)) &&
    !/^\d+$/.test(serviceTarget.target)
  ) {
    const { place } = services.find(({ name }) => name === serviceTarget.service) ?? workload;
    problems.at(
      within(place, "spec", "ports"),
      `no container of ${nameOf(workload)} has a port named ${show(serviceTarget.target)}`,
    );
    return undefined;
  }
  const [host] = routesTo(serviceTarget, input).flat();
  return {
    serviceTarget,
    added: services.length > 0 ? undefined : serviceFor(workload, serviceTarget),
    container: Math.max(0, container),
    host: host?.replace(/^\*/, "drainlab"),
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
  for (const { place, spec, name } of idle) {
    problems.at(
      within(place, "spec", "selector"),
      `service/${name} selects nothing: it asks for ${listed(spec.selector)}, and the pods of ${nameOf(workload)} have ${listed(workload.pod.metadata?.labels)}. Make the labels and the namespaces agree`,
    );
  }
  return idle.length > 0;
}

function doorsOfContainers({ pod }: Workload, wanted: string | undefined): ServiceTarget[] {
  const ports = pod.spec.containers
    .flatMap((container) => container.ports ?? [])
    .map(({ containerPort, name, protocol }) => ({ port: containerPort, name, protocol }));
  // A container need not declare the port that it listens on.
  const isOther = /^\d+$/.test(wanted ?? "") && !ports.some(({ port }) => port === Number(wanted));
  return serviceTargetsOf(OUR_SERVICE, { ports: isOther ? [{ port: Number(wanted) }] : ports });
}

function serviceFor({ pod, place, metadata }: Workload, { port, name }: ServiceTarget): Manifest {
  const head = { apiVersion: "v1", kind: "Service" };
  const spec = { selector: pod.metadata?.labels, ports: [{ port, name }] };
  return { ...head, place, value: { ...head, metadata: { name: OUR_SERVICE, namespace: metadata.namespace }, spec } };
}

/** The host names of each rule of an Ingress, and of each HTTPRoute, that leads to this port. */
function routesTo({ service, port, name }: ServiceTarget, input: Manifest[]): string[][] {
  const leadsThere = (value: unknown): boolean =>
    [...mapsIn(value)].some(
      ([map]) =>
        map.name === service &&
        (map.port === port || valueAt(map.port, "number") === port || (name && valueAt(map.port, "name") === name)),
    );
  return input.flatMap(({ kind, value }) => {
    const rules = kind === "Ingress" ? valueAt(value, "spec", "rules") : kind === "HTTPRoute" ? value.spec : [];
    return [rules]
      .flat()
      .filter(leadsThere)
      .map((rule) =>
        [valueAt(rule, "host") ?? valueAt(rule, "hostnames")].flat().filter((it) => typeof it === "string"),
      );
  });
}
