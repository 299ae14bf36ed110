/** What the pods of a copy name, and would wait for in vain. */
import {
  isBuiltIn,
  mapsIn,
  nameOfObject,
  podSpecOf,
  POD_PATHS,
  valueAt,
  type KubeObject,
} from "../../model/kubernetes/objects.js";
import { within, type Path, type Place } from "../../model/place.js";

export interface Need {
  kind: string;
  name: string;
  /** Of a Secret or a ConfigMap that is there. */
  key?: string;
  /** A node may have credentials of its own, so the pod can start without it. */
  isForPulls?: boolean;
  place: Place;
}

/** By the key under which a pod spec refers to one. */
const REFERENCES = new Map(
  Object.entries({
    ...{ secretKeyRef: "Secret", secretRef: "Secret", secret: "Secret" },
    ...{ configMapKeyRef: "ConfigMap", configMapRef: "ConfigMap", configMap: "ConfigMap" },
    persistentVolumeClaim: "PersistentVolumeClaim",
  }),
);
const ALWAYS_THERE = /^(serviceaccount\/default|configmap\/kube-root-ca\.crt|priorityclass\/system-.*)$/;

type Reference = Omit<Need, "place"> & { isOptional: boolean; path: Path };

/** The Secrets, ConfigMaps and claims that its pods name. */
export function referencesOf(object: KubeObject): Reference[] {
  return [...mapsIn(podSpecOf(object))].flatMap(([map, path]): Reference | [] => {
    const isForPulls = path.at(-2) === "imagePullSecrets";
    const kind = isForPulls ? "Secret" : REFERENCES.get(String(path.at(-1)));
    const name = map.secretName ?? map.claimName ?? map.name;
    if (!kind || typeof name !== "string") return [];
    const key = typeof map.key === "string" ? map.key : undefined;
    return { kind, name, key, isForPulls, isOptional: map.optional === true, path };
  });
}

function needsOf(object: KubeObject, at: Place, isOwn: boolean): Need[] {
  const spec = podSpecOf(object);
  if (!spec) return [];
  const place = within(at, ...(POD_PATHS.get(object.kind) ?? []), "spec");
  const references = referencesOf(object)
    .filter(({ isOptional, isForPulls }) => !isOptional && !(isForPulls && isOwn))
    .map((reference) => ({ ...reference, place: within(place, ...reference.path) }));
  const named = (kind: string, field: "serviceAccountName" | "priorityClassName"): Need[] =>
    spec[field] ? [{ kind, name: spec[field], place: within(place, field) }] : [];
  return [
    ...references,
    ...named("ServiceAccount", "serviceAccountName"),
    ...(isOwn ? named("PriorityClass", "priorityClassName") : []),
  ];
}

/** Each once, where it is first named. */
export function missingFrom(deployed: { object: KubeObject; place: Place }[], isOwn: boolean): Need[] {
  const byName = new Map(deployed.map(({ object }) => [nameOfObject(object), object]));
  const missing = new Map<string, Need>();
  for (const need of deployed.flatMap(({ object, place }) => needsOf(object, place, isOwn))) {
    const name = `${need.kind.toLowerCase()}/${need.name}`;
    const found = byName.get(name);
    const hasKey = (field: string): boolean => need.key === undefined || valueAt(found, field, need.key) !== undefined;
    // The cluster fills that kind in.
    if (found?.type === "kubernetes.io/service-account-token") continue;
    if (found ? ["data", "stringData", "binaryData"].some(hasKey) : ALWAYS_THERE.test(name)) continue;
    const id = found ? `${name} ${need.key}` : name;
    if (missing.get(id)?.isForPulls ?? true) missing.set(id, { ...need, key: found && need.key });
  }
  return [...missing.values()];
}

/** Whether something in the copy may yet make it: an operator's resource that names it, or a hook that is allowed to. */
export function mayBeMade({ kind, name }: Need, objects: KubeObject[]): boolean {
  const allowsIt = ([{ resources, verbs }]: [Record<string, unknown>, unknown]): boolean =>
    [resources].flat().includes(`${kind.toLowerCase()}s`) && [verbs].flat().includes("create");
  const hasJob = objects.some((object) => object.kind === "Job");
  return objects.some((object) =>
    isBuiltIn(object)
      ? hasJob && object.kind.endsWith("Role") && [...mapsIn(object)].some(allowsIt)
      : JSON.stringify(object).includes(JSON.stringify(name)),
  );
}
