/** Finds the objects that the pods of a copy refer to. A pod waits for ever for one that is missing. */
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

export type Located = { object: KubeObject; place: Place };

interface Need {
  kind: string;
  name: string;
  /** A key of that Secret or ConfigMap. */
  key?: string;
  /** True for an image pull Secret. A node may have credentials of its own, so the pod may start without it. */
  isForPulls?: boolean;
  place: Place;
}

/** Each kind, with the keys under which a pod spec refers to it. */
const REFERRING_KEYS = Object.entries({
  Secret: ["secretKeyRef", "secretRef", "secret"],
  ConfigMap: ["configMapKeyRef", "configMapRef", "configMap"],
  PersistentVolumeClaim: ["persistentVolumeClaim"],
});
const ALWAYS_THERE = /^(serviceaccount\/default|configmap\/kube-root-ca\.crt|priorityclass\/system-.*)$/;

type Reference = Omit<Need, "place"> & { isOptional: boolean; path: Path };

/** The Secrets, ConfigMaps and claims that its pods name. */
export function referencesOf(object: KubeObject): Reference[] {
  return [...mapsIn(podSpecOf(object))].flatMap(([map, path]): Reference | [] => {
    const isForPulls = path.at(-2) === "imagePullSecrets";
    const kind = isForPulls ? "Secret" : REFERRING_KEYS.find(([, keys]) => keys.includes(String(path.at(-1))))?.[0];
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
  const required = referencesOf(object).filter(({ isOptional, isForPulls }) => !isOptional && !(isForPulls && isOwn));
  const named = (kind: string, field: "serviceAccountName" | "priorityClassName"): Need[] =>
    spec[field] ? [{ kind, name: spec[field], place: within(place, field) }] : [];
  return [
    ...required.map((reference) => ({ ...reference, place: within(place, ...reference.path) })),
    ...named("ServiceAccount", "serviceAccountName"),
    ...(isOwn ? named("PriorityClass", "priorityClassName") : []),
  ];
}

/** Lists each missing object or key once, at the place where it is first named. */
export function missingFrom(deployed: Located[], isOwn: boolean): Need[] {
  const byName = new Map(deployed.map(({ object }) => [nameOfObject(object), object]));
  const missing = new Map<string, Need>();
  for (const need of deployed.flatMap(({ object, place }) => needsOf(object, place, isOwn))) {
    const name = `${need.kind.toLowerCase()}/${need.name}`;
    const found = byName.get(name);
    const hasKey = (field: string): boolean => need.key === undefined || valueAt(found, field, need.key) !== undefined;
    // The cluster fills in the keys of such a Secret.
    if (found?.type === "kubernetes.io/service-account-token") continue;
    if (found ? ["data", "stringData", "binaryData"].some(hasKey) : ALWAYS_THERE.test(name)) continue;
    const id = found ? `${name} ${need.key}` : name;
    if (missing.get(id)?.isForPulls ?? true) missing.set(id, { ...need, key: found && need.key });
  }
  return [...missing.values()];
}

/** Whether the copy may create it later, through a custom resource that names it or a Job whose role allows that. */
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
