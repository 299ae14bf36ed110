import { LIMITS } from "../../input/limits.js";
import type { Blame, Problems } from "../../input/problems.js";
import { copyOf, type Copy, type Sources } from "../../manifests/copy/copy.js";
import type { Destination } from "../../manifests/egress/destinations.js";
import { lint } from "../../manifests/lint/lint.js";
import { untestedNotes } from "../../manifests/lint/untested.js";
import type { TargetCluster, WorkloadOptions } from "../../manifests/pick/options.js";
import { pickEntrance, pickWorkload } from "../../manifests/pick/pick.js";
import { describeServiceTarget } from "../../manifests/pick/port.js";
import { inventoryOf, nameOf } from "../../manifests/read/inventory.js";
import { readManifests, type Manifest } from "../../manifests/read/read.js";
import { secretsIn } from "../../manifests/read/secrets.js";
import { replicasOf } from "../../manifests/relations.js";
import { DEFAULT_WORKERS, type ClusterSpec } from "../../model/cluster-spec.js";
import { podSpecOf, type KubeObject } from "../../model/kubernetes/objects.js";
import { within } from "../../model/place.js";
import type { Settings, Trial, UserWorkload } from "../../model/trial.js";
import type { SettingsSpec } from "../../scenario/schema/settings.js";
import { counted } from "../../text/quantities.js";
import type { Overrides } from "../options/flags.js";
import { settingsOf, withPatch, withSettings, type Patcher, type Picked } from "../vary.js";

export interface Planning {
  targetCluster: TargetCluster;
  /** How many pods a DaemonSet is taken to have. */
  workers: number;
  patcher: Patcher;
  problems: Problems;
}

export function planningOf(
  { context, resourceRequests, patcher }: Overrides,
  cluster: ClusterSpec,
  egress: Destination[],
  problems: Problems,
): Planning {
  return {
    targetCluster: { isOwn: context === undefined, keepsResourceRequests: resourceRequests !== false, egress },
    workers: cluster.workers ?? DEFAULT_WORKERS,
    patcher: patcher ?? (() => Promise.reject(new Error("Patches to manifests need a patcher"))),
    problems,
  };
}

/** One variant of the user's manifests. */
export interface UserVariant {
  copy: Copy;
  host: string | undefined;
  settings: Settings;
  workload: UserWorkload;
  secrets: string[];
}

export interface UserSource {
  /** The workload as its manifest has it, and the index of the container that serves. */
  original: { workload: KubeObject; serving: number };
  makeVariant(this: void, set: SettingsSpec, patches: Trial["patches"], blame: Blame): Promise<UserVariant | undefined>;
}

/** Reads the manifests once for all of their variants. @throws InputError if they cannot be read. */
export async function readUserWorkload(asked: WorkloadOptions, planning: Planning): Promise<UserSource | undefined> {
  const { targetCluster, patcher, problems } = planning;
  const own = await readManifests(asked.manifests, problems);
  const given = await readManifests(asked.with, problems);
  inventoryOf([...own, ...given], problems);
  // Stop here, or later checks would report an object that could not be read as missing.
  problems.throwIfAny();

  function pick(input: Manifest[], name = asked.name): Picked | undefined {
    const inventory = inventoryOf([...input, ...given], problems);
    const workload = pickWorkload(inventoryOf(input, problems), input, { ...asked, name });
    const entrance = workload && pickEntrance(workload, inventory, [...input, ...given], asked, problems);
    return entrance && { inventory, workload, entrance };
  }
  const original = pick(own);
  if (!original) return undefined;

  const makeVariant: UserSource["makeVariant"] = async (set, patches, blame) => {
    if (original.workload.kind === "DaemonSet" && set.replicas !== undefined)
      return void blame("a DaemonSet has a pod on each node, so it takes no replicas");
    let input = withSettings(own, original, set);
    for (const patch of patches) {
      const patched = await withPatch(input, original.workload, patch, patcher);
      if ("refusal" in patched) return void blame(patched.refusal);
      input = patched;
    }
    const picked = pick(input, nameOf(original.workload));
    const sources = { own: input, given };
    const copy = picked && copyOf(sources, picked, asked, targetCluster, problems);
    return copy && describe(copy, picked, sources, planning);
  };
  const workload = original.workload.value as KubeObject;
  return { original: { workload, serving: original.entrance.container }, makeVariant };
}

function describe(copy: Copy, picked: Picked, sources: Sources, planning: Planning): UserVariant | undefined {
  const { workers, problems } = planning;
  const { workload, entrance, inventory } = picked;
  const name = nameOf(workload);
  const isDaemon = workload.kind === "DaemonSet";
  const replicas = isDaemon ? workers : workload.spec.replicas || (replicasOf(workload, inventory)?.least ?? 1);
  if (!isDaemon) Object.assign(copy.workload.spec as object, { replicas });
  const { min, max } = LIMITS.replicas;
  const pod = podSpecOf(copy.workload);
  if (!pod || replicas < min || replicas > max) {
    const message = `drainlab runs ${min} to ${max} replicas; set how many with --replicas`;
    return void problems.at(within(workload.place, "spec", "replicas"), message);
  }
  const size = isDaemon ? "a pod on every node" : counted(replicas, "replica");
  const through = entrance.added
    ? `port ${entrance.serviceTarget.port}, through a Service of drainlab's`
    : describeServiceTarget(entrance.serviceTarget);
  return {
    copy,
    host: entrance.host,
    settings: settingsOf(pod, entrance.container, replicas),
    workload: {
      name,
      notes: [`Under test: ${name} with ${size}, on ${through}`, ...untestedNotes(inventory), ...copy.notes],
      lint: lint(inventory, [], problems).findings.filter((finding) => finding.workload === name),
    },
    secrets: secretsIn([...sources.own, ...sources.given]),
  };
}
