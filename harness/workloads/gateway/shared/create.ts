/** Writes the objects of a gateway and of its route. */
import { announceObject, labelsOfRun } from "../../../cluster/journal/objects.js";
import { describeApiError, hasStatus } from "../../../kube/api.js";
import { findResource } from "../../../kube/discovery.js";
import { requestJson } from "../../../kube/raw-api.js";
import { nameOfObject, type KubeObject } from "../../../model/kubernetes/objects.js";
import { NotInstalled } from "../../copy/objects.js";
import type { GatewaySite } from "./gateway.js";

/**
 * Returns its path. A cluster-wide object goes into the journal first, as does any other with `isJournalled`. One that
 * exists already is left as it is. @throws NotInstalled
 */
export async function create(
  object: KubeObject,
  namespace: string,
  { cluster, runId, signal }: GatewaySite,
  { isJournalled = false } = {},
): Promise<string> {
  const labels = { ...object.metadata.labels, ...labelsOfRun(runId) };
  try {
    const resource = await findResource(cluster.api, object, signal);
    if (!resource) throw new NotInstalled(`The cluster has no ${object.kind} in ${object.apiVersion}.`);
    const collection = resource.pathIn(namespace);
    const path = `${collection}/${object.metadata.name}`;
    if (isJournalled || !resource.namespaced) {
      announceObject(cluster, { path, runId });
      await cluster.lease?.publish();
    }
    const body = JSON.stringify({ ...object, metadata: { ...object.metadata, labels } });
    await requestJson(cluster.api, `${collection}?fieldValidation=Strict`, { method: "POST", body, signal }).catch(
      (error: unknown) => hasStatus(error, 409) || Promise.reject(error as Error),
    );
    return path;
  } catch (error) {
    signal.throwIfAborted();
    const refusal = describeApiError(error);
    throw refusal === undefined ? error : new NotInstalled(`The cluster refused ${nameOfObject(object)}: ${refusal}`);
  }
}
