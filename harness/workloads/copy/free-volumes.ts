/** Kubernetes prefers a free volume of a claim's class to a new one, and a free volume may hold someone's data. */
import type { V1PersistentVolume, V1StorageClass } from "@kubernetes/client-node";
import { EnvironmentError } from "../../basics/errors.js";
import type { Api } from "../../kube/api.js";
import { checkPermissions, permissionsTo } from "../../kube/permissions.js";
import { requestJson } from "../../kube/raw-api.js";
import { alternatives, show } from "../../text/wording.js";

const isDefault = ({ metadata }: V1StorageClass): boolean =>
  ["storageclass.kubernetes.io", "storageclass.beta.kubernetes.io"].some(
    (group) => metadata?.annotations?.[`${group}/is-default-class`] === "true",
  );

const classOf = ({ metadata, spec }: V1PersistentVolume): string | undefined =>
  metadata?.annotations?.["volume.beta.kubernetes.io/storage-class"] ?? spec?.storageClassName;

function risksOf(wanted: string | null, classes: V1StorageClass[], volumes: V1PersistentVolume[]): string[] {
  const found = classes.filter((it) => (wanted === null ? isDefault(it) : it.metadata?.name === wanted));
  if (found.length === 0)
    return [wanted === null ? "it has no default storage class" : `it has no storage class ${show(wanted)}`];
  return found.flatMap(({ metadata, provisioner }) => {
    const name = `the storage class ${show(metadata?.name)}`;
    if (provisioner === "kubernetes.io/no-provisioner") return `${name} only hands out volumes that someone made`;
    const free = volumes.filter((it) => classOf(it) === metadata?.name && !it.spec?.claimRef);
    const names = free.map((it) => `persistentvolume/${it.metadata?.name}`);
    return names.length > 0 ? `a claim of ${name} could bind ${alternatives(names)}` : [];
  });
}

/** For a user's cluster. `wanted` has the claims' classes, with null for the default. @throws EnvironmentError */
export async function checkClaimsGetNewVolumes(
  api: Api,
  wanted: (string | null)[],
  signal: AbortSignal,
): Promise<void> {
  if (wanted.length === 0) return;
  const needed = permissionsTo("verify", "list", ["storageclasses.storage.k8s.io", "persistentvolumes"]);
  await checkPermissions(api, needed, signal);
  const [classes, volumes] = await Promise.all([
    requestJson<{ items: V1StorageClass[] }>(api, "/apis/storage.k8s.io/v1/storageclasses", { signal }),
    requestJson<{ items: V1PersistentVolume[] }>(api, "/api/v1/persistentvolumes", { signal }),
  ]);
  const risks = [...new Set(wanted)].flatMap((name) => risksOf(name, classes.items, volumes.items));
  if (risks.length === 0) return;
  throw new EnvironmentError(
    [
      "Nothing was changed: a copy needs new volumes, and this cluster may give it someone else's.",
      ...risks.map((risk) => `  ${risk}`),
      "Give the claims a class that makes volumes and has none free, and keep it with --include storageclass/NAME. Or test without --context.",
    ].join("\n"),
  );
}
