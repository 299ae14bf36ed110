import { LIMITS } from "../../input/limits.js";
import type { Problems } from "../../input/problems.js";
import { copyOf, type Copy, type Sources } from "../../manifests/copy/copy.js";
import { letPodsShareNodes } from "../../manifests/copy/movable.js";
import { lint } from "../../manifests/lint/lint.js";
import { untestedNotes } from "../../manifests/lint/untested.js";
import type { TargetCluster, WorkloadOptions } from "../../manifests/pick/options.js";
import { pickEntrance } from "../../manifests/pick/entrance.js";
import type { UsualPath } from "../../manifests/pick/paths.js";
import { describeServiceTarget } from "../../manifests/pick/port.js";
import type { Spoken } from "../../manifests/pick/protocol.js";
import { rolloutBehind } from "../../manifests/pick/rollouts.js";
import { kedaMinimumOf, pickWorkload, shownNameOf } from "../../manifests/pick/workload.js";
import { inventoryOf, nameOf } from "../../manifests/read/inventory.js";
import type { Renderer } from "../../manifests/read/rendering.js";
import { secretsIn } from "../../manifests/read/secrets.js";
import { replicasOf } from "../../manifests/relations.js";
import type { GatewayRoute } from "../../model/gateway.js";
import { isNamedBy, podSpecOf, type KubeObject } from "../../model/kubernetes/objects.js";
import { within } from "../../model/place.js";
import type { Settings, UserWorkload } from "../../model/trial.js";
import { counted } from "../../text/quantities.js";
import { settingsOf, type Patcher, type Picked } from "../vary.js";
import { outlineOf } from "./outline.js";

export interface Planning {
  targetCluster: TargetCluster;
  /** How many pods a DaemonSet is taken to have. */
  workers: number;
  /** Whether the user chose that number, or the cluster. */
  hasChosenNodes: boolean;
  patcher: Patcher;
  render?: Renderer;
  problems: Problems;
}

/** One variant of the user's manifests. */
export interface UserVariant {
  copy: Copy;
  host: string | undefined;
  paths: UsualPath[];
  spoken: Spoken;
  /** The index of the container under test. */
  container: number;
  /** The Ingresses and HTTPRoutes of the input that lead to its Service. None of them is in the copy. */
  routes: KubeObject[];
  usualRoute: GatewayRoute | undefined;
  settings: Settings;
  workload: UserWorkload;
  secrets: string[];
  /** Whether a budget of the input can never allow one of its pods to be evicted. */
  blocksDrain: boolean;
  /** The version that it is an upgrade from. */
  old?: Pick<UserVariant, "copy" | "settings">;
}

export function pick({ own, given }: Sources, options: WorkloadOptions, problems: Problems): Picked | undefined {
  const input = [...own, ...given];
  const inventory = inventoryOf(input, problems);
  const { workload } =
    pickWorkload({ inventory: inventoryOf(own, problems), input: own }, { inventory, input }, options) ?? {};
  const entrance = workload && pickEntrance(workload, inventory, input, options, problems);
  return entrance && { inventory, workload, entrance };
}

/** Returns undefined if a problem has been reported. */
export function variantOf(sources: Sources, options: WorkloadOptions, planning: Planning): UserVariant | undefined {
  const picked = pick(sources, options, planning.problems);
  const copy = picked && copyOf(sources, picked, options, planning.targetCluster, planning.problems);
  const described = copy && describe(copy, picked, sources, planning);
  if (!described) return undefined;
  const routes = picked.entrance.routes.filter((route) => !options.exclude.some((it) => isNamedBy(it, route)));
  // drainlab's Traefik reads an HTTPRoute only on drainlab's own cluster.
  const hasOnlyHttpRoutes = routes.length > 0 && routes.every(({ kind }) => kind === "HTTPRoute");
  const usualRoute = hasOnlyHttpRoutes && planning.targetCluster.isOwn ? "httproute" : undefined;
  return { ...described, routes, usualRoute };
}

function describe(
  copy: Copy,
  picked: Picked,
  sources: Sources,
  planning: Planning,
): Omit<UserVariant, "routes" | "usualRoute"> | undefined {
  const { workers, hasChosenNodes, problems } = planning;
  const { workload, entrance, inventory } = picked;
  const name = shownNameOf(workload);
  const rollout = rolloutBehind(workload.value);
  const own = lint(inventory, [], problems).findings.filter((finding) => finding.workload === nameOf(workload));
  const isDaemon = workload.kind === "DaemonSet";
  const replicas = isDaemon
    ? workers
    : workload.spec.replicas || kedaMinimumOf(workload, sources.own) || (replicasOf(workload, inventory)?.least ?? 1);
  if (!isDaemon) Object.assign(copy.workload.spec as object, { replicas });
  const { min, max } = LIMITS.replicas;
  const pod = podSpecOf(copy.workload);
  if (!pod || replicas < min || replicas > max) {
    const message = `drainlab runs ${min} to ${max} replicas; set how many with --replicas`;
    return void problems.at(within(workload.place, "spec", "replicas"), message);
  }
  const mayShare = !hasChosenNodes && !isDaemon && replicas >= workers && letPodsShareNodes(copy.workload);
  const sharing = `In the copy of ${name}, pods may share a node, since there are only ${workers} (--workers ${replicas + 1} keeps them apart)`;
  const others = entrance.others.map(({ port, name }) => (name ? `${port} (${name})` : port)).join(", ");
  const size = isDaemon ? "a pod on every node" : counted(replicas, "replica");
  const through = entrance.added
    ? `port ${entrance.serviceTarget.port}, through a Service of drainlab's`
    : describeServiceTarget(entrance.serviceTarget);
  return {
    copy,
    host: entrance.host,
    paths: entrance.paths,
    spoken: entrance.spoken,
    container: entrance.container,
    settings: settingsOf(pod, entrance.container, replicas),
    workload: {
      name,
      notes: [
        `Under test: ${name} with ${size}${entrance.serviceTarget.port ? `, on ${through}` : ""}`,
        ...(others ? [`These ports are not tested (--port picks one): ${others}`] : []),
        ...(rollout ? [rollout.note] : []),
        ...(sources.notes ?? []),
        ...untestedNotes(inventory),
        ...copy.notes,
        ...(mayShare ? [sharing] : []),
      ],
      lint: own.map((finding) => ({ ...finding, workload: name })),
      outline: outlineOf(picked, [...sources.own, ...sources.given]),
    },
    blocksDrain: own.some(({ id }) => id === "drain-blocked"),
    secrets: secretsIn([...sources.own, ...sources.given]),
  };
}
