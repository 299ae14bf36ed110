/** On drainlab's own cluster a volume is a folder on the node that the scheduler picks for its first pod. */
import type { V1PersistentVolume, V1PersistentVolumeClaim } from "@kubernetes/client-node";
import { messageOf } from "../../basics/errors.js";
import { runOnNode, type KindCluster } from "../../cluster/cluster.js";
import { announceObject, labelsOfRun, readObjects } from "../../cluster/journal/objects.js";
import { hasStatus } from "../../kube/api.js";
import { requestJson } from "../../kube/raw-api.js";
import { watchObjects } from "../../kube/watch/watch.js";
import { LOCAL_CLASS } from "../../manifests/copy/adapt.js";

const FOLDER = "/var/lib/drainlab-volumes";
const CLASSES = "/apis/storage.k8s.io/v1/storageclasses";
const VOLUMES = "/api/v1/persistentvolumes";

function volumeFor({ metadata, spec }: V1PersistentVolumeClaim, node: string, runId: string): V1PersistentVolume {
  const { uid, name, namespace } = metadata ?? {};
  const matchExpressions = [{ key: "kubernetes.io/hostname", operator: "In", values: [node] }];
  return {
    metadata: { name: `drainlab-${uid}`, labels: labelsOfRun(runId) },
    spec: {
      storageClassName: LOCAL_CLASS,
      accessModes: spec?.accessModes,
      capacity: spec?.resources?.requests,
      claimRef: { uid, name, namespace },
      local: { path: `${FOLDER}/${uid}` },
      nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions }] } },
    },
  };
}

/** Binds the namespace's claims until `signal` aborts. */
export async function provideVolumes(
  cluster: KindCluster,
  { namespace, runId, onGap }: { namespace: string; runId: string; onGap: (detail: string) => void },
  signal: AbortSignal,
): Promise<void> {
  async function create(path: string, object: Pick<V1PersistentVolume, "metadata">): Promise<void> {
    announceObject(cluster, { path: `${path}/${object.metadata?.name}`, runId });
    try {
      await requestJson(cluster.api, path, { method: "POST", body: JSON.stringify(object), signal });
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
    }
  }
  const storageClass = { provisioner: "drainlab/local", volumeBindingMode: "WaitForFirstConsumer" };
  await create(CLASSES, { metadata: { name: LOCAL_CLASS, labels: labelsOfRun(runId) }, ...storageClass });

  const served = new Set<string | undefined>();
  async function serve(claim: V1PersistentVolumeClaim, gone: boolean): Promise<void> {
    const node = claim.metadata?.annotations?.["volume.kubernetes.io/selected-node"];
    if (gone || !node || served.has(claim.metadata?.uid)) return;
    served.add(claim.metadata?.uid);
    const volume = volumeFor(claim, node, runId);
    await runOnNode(cluster, node, ["mkdir", "-p", "-m", "777", volume.spec?.local?.path ?? ""], { signal });
    await create(VOLUMES, volume);
  }
  const onChange = (claim: V1PersistentVolumeClaim, gone: boolean): void =>
    void serve(claim, gone).catch(
      (error: unknown) => signal.aborted || onGap(`A volume could not be made: ${messageOf(error)}`),
    );
  const claims = `/api/v1/namespaces/${namespace}/persistentvolumeclaims`;
  await watchObjects(cluster.api, claims, { onChange, onGap }, signal);
}

/** Call it after the pods have gone, and before the journal forgets the volumes. */
export async function removeVolumeFolders(cluster: KindCluster): Promise<void> {
  if (!readObjects(cluster).some(({ path }) => path.startsWith(VOLUMES))) return;
  for (const { name } of cluster.nodes) await runOnNode(cluster, name, ["rm", "-rf", FOLDER], { timeoutMs: 120_000 });
}
