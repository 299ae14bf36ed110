import type { Cluster } from "../../cluster/cluster.js";
import { hasStatus, ignoreMissing } from "../../kube/api.js";
import { pathOfKind, type Controller } from "../../kube/controller.js";
import { checkPermissions, permissionsTo } from "../../kube/permissions.js";
import { requestJson } from "../../kube/raw-api.js";
import { serviceTargetsOf, pickServiceTarget } from "../../manifests/pick/port.js";
import { secretsOf } from "../../manifests/read/secrets.js";
import { isReady } from "../../model/kubernetes/object-status.js";
import { labelSelectorOf } from "../../observe/namespace.js";
import type { UserCommand, Watched } from "../../plan/inputs.js";
import type { WatchRequest } from "../../plan/options/watch.js";
import { planLiveService, refuse } from "../../plan/own-service/watch.js";
import type { Plan } from "../../plan/plan.js";
import { DEFAULT_REQUEST } from "../../scenario/requests.js";
import { show } from "../../text/wording.js";
import { forUrl } from "../../traffic/messages.js";
import { toProbe, toWatch } from "../access.js";
import { traceUrl } from "./url-trace.js";

/** Finds a controller of `--also-watch`. With no namespace, it tries that of the Service, then kube-system. */
async function findOther(
  { api }: Cluster,
  other: WatchRequest["also"][number],
  serviceNamespace: string,
  signal: AbortSignal,
): Promise<Watched["also"][number]> {
  const { kind, name } = other;
  const namespaces = other.namespace === undefined ? [serviceNamespace, "kube-system"] : [other.namespace];
  for (const namespace of namespaces) {
    const toRead = permissionsTo("watch", "get", [`${kind.toLowerCase()}s.apps`], namespace);
    await checkPermissions(api, [...toRead, ...permissionsTo("watch", "list", ["pods"], namespace)], signal);
    const path = `${pathOfKind(namespace, kind)}/${name}`;
    const found = await requestJson<Controller>(api, path, { signal }).catch(ignoreMissing);
    if (found) return { kind, name, namespace, labelSelector: labelSelectorOf(found.spec?.selector ?? {}) };
  }
  refuse(
    `--also-watch: there is no ${kind} ${show(name)} in ${namespaces.join(" or ")}; name its namespace as NAMESPACE/KIND/NAME`,
  );
}

/** Reads the Service and its pods, and hands what it found to the planner. It changes nothing in the cluster. */
export async function planWatch(
  cluster: Cluster,
  request: WatchRequest,
  command: UserCommand,
  signal: AbortSignal,
): Promise<Plan> {
  const { api } = cluster;
  const { requests = [DEFAULT_REQUEST], url, probeNamespace } = request;
  const context = api.config.getContextObject(api.config.currentContext);
  const namespace = request.namespace ?? context?.namespace ?? "default";
  const name = `service/${request.service}`;
  await checkPermissions(api, [...toWatch(namespace), ...toProbe(probeNamespace)], signal);
  if (probeNamespace !== undefined) {
    await api.core.readNamespace({ name: probeNamespace }).catch((error: unknown) => {
      if (hasStatus(error, 404)) refuse(`--probe-namespace: the cluster has no namespace ${show(probeNamespace)}`);
    });
  }

  const service = await api.core.readNamespacedService({ namespace, name: request.service }).catch(ignoreMissing);
  if (!service) refuse(`There is no ${name} in the namespace ${namespace}; name its namespace with -n`);
  const { selector = {}, clusterIP, ports } = service.spec ?? {};
  if (Object.keys(selector).length === 0) refuse(`${name} has no selector, so there are no pods of its own to watch`);
  const serviceTarget = pickServiceTarget(
    serviceTargetsOf(request.service, { clusterIP, ports }),
    request.port,
    request.protocolOptions.protocol,
  );
  if ("refusal" in serviceTarget) refuse(`--port: ${serviceTarget.refusal}`);
  const labelSelector = labelSelectorOf({ matchLabels: selector });
  const { items } = await api.core.listNamespacedPod({ namespace, labelSelector });
  const pods = items.filter((pod) => isReady(pod) && !pod.metadata?.deletionTimestamp);
  const podSpec = pods[0]?.spec;
  if (!podSpec) {
    const what = items.length === 0 ? "selects nothing: no pod has" : "has no ready pod among those with";
    refuse(`${name} ${what} the labels ${labelSelector}. See: kubectl -n ${namespace} get pods --show-labels`);
  }

  const also: Watched["also"] = [];
  for (const other of request.also) also.push(await findOther(cluster, other, namespace, signal));
  const urls = url === undefined ? [] : requests.map((it) => new URL(new URL(url).origin + forUrl(url, it).path));
  const urlTrace = url === undefined ? {} : await traceUrl(api, service, urls, signal);
  const secrets = secretsOf(items);
  const found = { namespace, service, serviceTarget, readyPods: pods.length, podSpec, secrets, also, urlTrace };
  return planLiveService(found, request, command);
}
