/** Keeps a copy from writing to any volume that is someone else's. */
import { isPlainObject } from "../../basics/plain-object.js";
import { isBuiltIn, mapsIn, meansKind, valueAt, type KubeObject } from "../../model/kubernetes/objects.js";
import { show } from "../../text/wording.js";
import type { TargetCluster } from "../pick/options.js";
import { itemsOf, listOf, podSpecsIn, type Fields } from "../pods.js";

/** Notes a change for the plan, in words that follow "In the copy of service/web,". */
export type NoteChange = (change: string) => void;

/** The class of every volume claim on drainlab's own cluster. */
export const LOCAL_CLASS = "drainlab-local";

/** Every other volume source, known today or not, is assumed to be shared. check-copy.ts refuses a hostPath. */
const NOT_ON_A_NETWORK =
  /^(emptyDir|configMap|secret|downwardAPI|projected|image|gitRepo|hostPath|persistentVolumeClaim|ephemeral)$/;
/** No disk is listed here, because attaching a disk for writing would take it from the original. */
const MANY_CAN_MOUNT = /^(nfs|csi|cephfs|glusterfs|azureFile|flexVolume|quobyte)$/;
/** This annotation overrides `storageClassName`. */
const CLASS_ANNOTATION = "volume.beta.kubernetes.io/storage-class";

export function mountsOf(volume: Fields, pod: Fields): Fields[] {
  return [...mapsIn(pod)].flatMap(([map]) => itemsOf(map.volumeMounts)).filter(({ name }) => name === volume.name);
}

function adaptVolume(volume: Fields, pod: Fields, note: NoteChange): void {
  const mounts = mountsOf(volume, pod);
  const isOnlyRead = mounts.length > 0 && mounts.every(({ readOnly }) => readOnly === true);
  for (const [kind, source] of Object.entries(volume)) {
    if (NOT_ON_A_NETWORK.test(kind) || !isPlainObject(source) || typeof volume.name !== "string") continue;
    const what = `${kind} volume ${show(volume.name)}`;
    if (source.readOnly === true || (isOnlyRead && MANY_CAN_MOUNT.test(kind))) {
      source.readOnly = true;
      note(`the real ${what} is mounted read-only`);
    } else {
      delete volume[kind];
      volume.emptyDir = {};
      note(`an empty folder replaces the ${what}`);
    }
  }
}

/** The object itself if it is a claim, and the templates of claims in it. */
function claimsIn(object: KubeObject): Fields[] {
  if (isBuiltIn(object) && object.kind === "PersistentVolumeClaim") return [object];
  if (object.kind === "CustomResourceDefinition") return [];
  const templatesIn = (map: Fields): Fields[] =>
    itemsOf([...listOf(map.volumeClaimTemplates), map.volumeClaimTemplate]);
  return [...mapsIn(object)].flatMap(([map]) => templatesIn(map));
}

function classOf(claim: Fields): string | null {
  const name =
    valueAt(claim, "metadata", "annotations", CLASS_ANNOTATION) ?? valueAt(claim, "spec", "storageClassName");
  return typeof name === "string" ? name : null;
}

/** Null stands for the cluster's default class. */
export const classesIn = (objects: KubeObject[]): (string | null)[] => [
  ...new Set(objects.flatMap(claimsIn).map(classOf)),
];

/** Whether a pattern of `--include` lets claims keep that class. */
export function namesClass(pattern: string, name: string | null): boolean {
  const [word = "", given] = pattern.split("/");
  return Boolean(name) && (word === "sc" || meansKind(word, "StorageClass")) && (given ?? name) === name;
}

function adaptClaim(claim: Fields, { isOwn }: TargetCluster, include: string[], note: NoteChange): void {
  const { spec, metadata } = claim;
  if (!isPlainObject(spec)) return;
  const name = classOf(claim);
  // Some provisioners take the folder of a volume from an annotation.
  if (isPlainObject(metadata)) delete metadata.annotations;
  const ties = ["volumeName", "selector", "dataSource", "dataSourceRef"];
  if (ties.some((key) => spec[key])) note("the claim gets a new, empty volume");
  for (const key of [...ties, "storageClassName"]) delete spec[key];

  if (isOwn) {
    spec.storageClassName = LOCAL_CLASS;
    note("the claim's volume is a folder on one node");
  } else if (include.some((pattern) => namesClass(pattern, name))) spec.storageClassName = name;
  // A class's name does not show whether it makes new volumes or hands out existing ones.
  else if (name) note(`the claim has the default storage class (--include storageclass/${name} keeps its own)`);
  else if (name === "") note("the claim has the default storage class");
}

/** Changes `object`. */
export function adaptStorage(object: KubeObject, cluster: TargetCluster, include: string[], note: NoteChange): void {
  for (const claim of claimsIn(object)) adaptClaim(claim, cluster, include, note);
  for (const pod of podSpecsIn(object)) for (const volume of itemsOf(pod.volumes)) adaptVolume(volume, pod, note);
}
