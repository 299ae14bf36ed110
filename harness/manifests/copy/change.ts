/** What it takes to apply one version of the manifests over the other, as Helm does. */
import mergePatch from "json-merge-patch";
import { nameOfObject, valueAt, type KubeObject } from "../../model/kubernetes/objects.js";
import type { Copy } from "./copy.js";
import { hooksOf } from "./hooks.js";
import type { Part } from "./placement.js";

export interface Write {
  object: KubeObject;
  /** Undefined if the object is new. */
  previous: KubeObject | undefined;
  part: Part;
}

/** The writes, in order. `before` and `after` are hooks. */
export interface Writes {
  before: KubeObject[];
  changed: Write[];
  removed: KubeObject[];
  after: KubeObject[];
}

const asJson = (value: object): object => JSON.parse(JSON.stringify(value)) as object;

/** The JSON merge patch from one to the other, or undefined if they are alike. It leaves alone what the cluster added. */
export function patchBetween(from: object, to: object): object | undefined {
  const patch: object | undefined = mergePatch.generate(asJson(from), asJson(to));
  // The cluster has filled in `rollingUpdate`, and refuses that beside any other type.
  const strategy = valueAt(patch, "spec", "strategy");
  if (valueAt(strategy, "type") === "Recreate") Object.assign(strategy as object, { rollingUpdate: null });
  return patch;
}

/** The objects that Helm would manage, which hooks are not. */
function managedIn({ service, steps }: Copy): Omit<Write, "previous">[] {
  return [{ part: "setting" as const, objects: [service] }, ...steps]
    .flatMap(({ part, objects }) => objects.map((object) => ({ object, part })))
    .filter(({ object }) => hooksOf(object).length === 0);
}

// A claim would stay Terminating while a pod uses it, and so could not be made again for the way back.
const isKept = ({ kind, metadata }: KubeObject): boolean =>
  kind === "PersistentVolumeClaim" || metadata.annotations?.["helm.sh/resource-policy"] === "keep";

const idOf = (object: KubeObject): string => `${object.apiVersion.split("/").at(-2)} ${nameOfObject(object)}`;

export function writesOf(from: Copy, to: Copy): Writes {
  const { before = [], after = [], inManifests = [] } = to.change ?? {};
  const present = managedIn(from).filter(({ object }) => object.metadata.name !== undefined);
  const byId = new Map(present.map(({ object }) => [idOf(object), object]));
  const changed = managedIn(to)
    .map((it) => ({ ...it, previous: byId.get(idOf(it.object)) }))
    // Other trials share what is cluster-wide, so it is only ever added.
    .filter(({ object, previous, part }) => !previous || (part !== "cluster-wide" && patchBetween(previous, object)));
  const removed = present
    .filter(({ object, part }) => part !== "cluster-wide" && !isKept(object))
    .flatMap(({ object }) => (inManifests.includes(nameOfObject(object)) ? [] : object));
  return { before, changed, removed, after };
}
