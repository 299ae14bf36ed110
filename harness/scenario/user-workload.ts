import { lint } from "../lint/lint.js";
import { untestedNotes } from "../lint/untested.js";
import { copyOf, type Copy, type Sources } from "../manifests/copy.js";
import { parseDestinations } from "../manifests/egress.js";
import { inventoryOf, nameOf, type Inventory, type Workload } from "../manifests/inventory.js";
import { podSpecOf, type KubeObject } from "../manifests/objects.js";
import { pickEntrance, pickWorkload, type Entrance } from "../manifests/pick.js";
import { describeDoor } from "../manifests/port.js";
import { readManifests, type Manifest } from "../manifests/read.js";
import { replicasOf } from "../manifests/relations.js";
import { secretsIn } from "../manifests/secrets.js";
import { settingsOf, withPatch, withSettings, type Patcher } from "../manifests/vary.js";
import type { Venue, WorkloadWish } from "../manifests/wish.js";
import { counted } from "../quantities.js";
import { DEFAULT_WORKERS, type ClusterSpec } from "./cluster-spec.js";
import type { Overrides } from "./flags.js";
import { LIMITS } from "./limits.js";
import { within } from "./place.js";
import type { Problems } from "./problems.js";
import type { SettingsSpec } from "./settings-schema.js";
import type { Settings, Trial, UserWorkload } from "./trial.js";

export interface Planning {
  venue: Venue;
  /** How many pods a DaemonSet is taken to have. */
  workers: number;
  patcher: Patcher;
  problems: Problems;
}

export function planningOf(
  { context, resourceRequests, patcher, allowEgress = [] }: Overrides,
  cluster: ClusterSpec,
  problems: Problems,
): Planning {
  const egress = parseDestinations(allowEgress, (message) => problems.about("--allow-egress", message));
  return {
    venue: { isOwn: context === undefined, keepsResourceRequests: resourceRequests !== false, egress },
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

export type VariantMaker = (
  set: SettingsSpec,
  patches: Trial["patches"],
  blame: (message: string) => void,
) => Promise<UserVariant | undefined>;

export interface UserSource {
  /** The workload as its manifest has it, and the index of the container that serves. */
  original: { workload: KubeObject; serving: number };
  makeVariant: VariantMaker;
}

interface Picked {
  inventory: Inventory;
  workload: Workload;
  entrance: Entrance;
}

/** Reads the manifests once, and returns what makes variants of them. @throws InputError if they cannot be read. */
export async function readUserWorkload(wish: WorkloadWish, planning: Planning): Promise<UserSource | undefined> {
  const { venue, patcher, problems } = planning;
  const own = await readManifests(wish.manifests, problems);
  const given = await readManifests(wish.with, problems);
  inventoryOf([...own, ...given], problems);
  // What could not be read would look as if it were missing.
  problems.throwIfAny();

  function pick(input: Manifest[], name = wish.name): Picked | undefined {
    const inventory = inventoryOf([...input, ...given], problems);
    const workload = pickWorkload(inventoryOf(input, problems), input, { ...wish, name });
    const entrance = workload && pickEntrance(workload, inventory, [...input, ...given], wish, problems);
    return entrance && { inventory, workload, entrance };
  }
  const original = pick(own);
  if (!original) return undefined;

  const makeVariant: VariantMaker = async (set, patches, blame) => {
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
    const copy = picked && copyOf(sources, picked, wish, venue, problems);
    return copy && describe(copy, picked, sources, planning);
  };
  const workload = original.workload.value as KubeObject;
  return { original: { workload, serving: original.entrance.container }, makeVariant };
}

function describe(
  copy: Copy,
  picked: Picked,
  sources: Sources,
  { workers, problems }: Planning,
): UserVariant | undefined {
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
    ? `port ${entrance.door.port}, through a Service of drainlab's`
    : describeDoor(entrance.door);
  const isItsOwn = (finding: { workload: string }): boolean => finding.workload === name;
  return {
    copy,
    host: entrance.host,
    settings: settingsOf(pod, entrance.container, replicas),
    workload: {
      name,
      notes: [`Under test: ${name} with ${size}, on ${through}`, ...untestedNotes(inventory), ...copy.notes],
      lint: lint(inventory, [], problems).findings.filter(isItsOwn),
    },
    secrets: secretsIn([...sources.own, ...sources.given]),
  };
}
