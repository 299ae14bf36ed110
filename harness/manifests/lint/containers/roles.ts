/** Which containers of a pod the requests pass through. */
import { imageOf } from "../../../model/kubernetes/image-name.js";
import type { Inventory, Workload } from "../../read/inventory.js";
import type { Container } from "../../read/shapes.js";
import { FOR_METRICS, METRICS_SERVICE, servicesOf } from "../../relations.js";
import { remembered } from "./remember.js";
import { runningContainersOf, type Running } from "./running.js";

const IN_FRONT =
  /(^|[-_/ ])(envoy|nginx|openresty|haproxy|traefik|caddy|httpd|varnish|ghostunnel|stunnel|oathkeeper|proxy)($|[-_ ])/;
/** The app's own calls pass through these, wherever its requests come in. */
const ON_THE_WAY_OUT = /cloud-?sql-proxy|gce-proxy|alloydb-auth-proxy|pgbouncer|proxysql|(^|[/ ])envoy($| )/;
/** A mesh's proxy drains by its own settings. */
const OF_A_MESH = /istio-proxy|proxyv2|linkerd|kuma-(dp|sidecar)|consul-dataplane/;
const HELPER =
  /exporter|metrics|reload|fluent|filebeat|promtail|logrotate|git-?sync|otel|opentelemetry|(^|[-_/ ])(logs?|logger|vector|agent|busybox)($|[-_ ])/;

const labelOf = ({ name, image }: Container): string => `${name ?? ""} ${imageOf(image).name.split("/").at(-1)}`;
const is = (kind: RegExp, { container }: Running): boolean => kind.test(labelOf(container));

const isForRequests = (name: string | null | undefined): boolean =>
  !FOR_METRICS.test(name ?? "") && !name?.includes("exporter");
const hasPort = ({ container }: Running): boolean => container.ports?.some(({ name }) => isForRequests(name)) ?? false;

type Service = Inventory["services"][number];

export const isHeadless = ({ spec }: Service): boolean => spec.clusterIP === "None";

/** The ports of its pods, by name or number, to which a Service sends requests. */
export function targetsOf({ name, spec }: Service): string[] {
  const ports = METRICS_SERVICE.test(name) ? [] : (spec.ports ?? []);
  return ports
    .filter((port) => isForRequests(port.name) && isForRequests(port.targetPort))
    .map(({ targetPort, port }) => targetPort ?? String(port));
}

function targetedBy(services: Service[], all: Running[]): Running[] {
  const targets = new Set(services.flatMap(targetsOf));
  return all.filter(({ container }) =>
    container.ports?.some(({ name, containerPort }) => targets.has(name ?? "") || targets.has(String(containerPort))),
  );
}

export interface Roles {
  /** The containers that answer requests. Empty if the input does not show which they are. */
  servers: Running[];
  /** The proxies beside them, other than native sidecars. */
  proxies: Running[];
  /** The containers that must go on listening when the pod stops: the servers, and the proxies in front of them. */
  listeners: Running[];
}

/** For a workload that takes traffic. `inventory` has its neighbours. */
export const rolesOf = remembered((workload: Workload, inventory: Inventory): Roles => {
  const all = runningContainersOf(workload);
  const regular = all.filter(({ isSidecar }) => !isSidecar);
  if (regular.length === 1) return { servers: regular, proxies: [], listeners: regular };

  const services = servicesOf(workload, inventory);
  const own = regular.filter((it) => !is(HELPER, it) && !is(OF_A_MESH, it));
  const apps = own.filter((it) => !is(IN_FRONT, it) && !is(ON_THE_WAY_OUT, it));
  const onlyOne = (some: Running[]): Running[] | undefined => (some.length === 1 ? some : undefined);
  // A headless Service also lists the ports on which the pods talk to each other.
  const targeted = targetedBy(
    services.filter((it) => !isHeadless(it)),
    all,
  );
  const entrances = new Set(
    targeted.length > 0 ? targeted : services.some((it) => !isHeadless(it)) ? [] : own.filter(hasPort),
  );
  const inFront = [...entrances].filter((it) => is(IN_FRONT, it) && !is(HELPER, it));
  const behind = onlyOne(apps) ?? onlyOne(apps.filter(hasPort)) ?? [];

  const direct = targeted.filter((it) => !it.isSidecar && !is(OF_A_MESH, it));
  const isProxied = inFront.length > 0 && behind.length > 0;
  const unproxied = direct.length > 0 ? direct : (onlyOne(own) ?? onlyOne(apps.filter(hasPort)) ?? onlyOne(apps) ?? []);
  const front = new Set(isProxied ? inFront.filter(({ isSidecar }) => !isSidecar) : []);
  const servers = new Set(isProxied ? [...behind, ...direct.filter((it) => !front.has(it))] : unproxied);
  const beside = servers.size > 0 ? own.filter((it) => is(ON_THE_WAY_OUT, it) && !servers.has(it)) : [];
  return { servers: [...servers], proxies: [...new Set([...front, ...beside])], listeners: [...front, ...servers] };
});
