import type { Cluster } from "../../cluster/cluster.js";
import { InputError } from "../../errors.js";
import { hasStatus, ignoreMissing } from "../../kube/api.js";
import { pathOfKind, type Controller } from "../../kube/controller.js";
import { checkPermissions, may } from "../../kube/permissions.js";
import { requestJson } from "../../kube/raw-api.js";
import { pinningOf } from "../../manifests/pick/pinning.js";
import { serviceTargetsOf, describeServiceTarget, isBehind, pickServiceTarget } from "../../manifests/pick/port.js";
import { secretsOf } from "../../manifests/read/secrets.js";
import { isReady } from "../../model/kubernetes/object-status.js";
import type { Trial } from "../../model/trial.js";
import { labelSelectorOf } from "../../observe/namespace.js";
import type { UserCommand, Watched } from "../../plan/inputs.js";
import type { WatchRequest } from "../../plan/options/watch.js";
import { aimAt } from "../../plan/own-service/user-trial.js";
import { settingsOf } from "../../plan/own-service/vary.js";
import type { Plan } from "../../plan/plan.js";
import { trafficOf } from "../../plan/traffic.js";
import { DEFAULTS } from "../../scenario/defaults.js";
import { DEFAULT_REQUEST, withoutQuery } from "../../scenario/requests.js";
import { counted } from "../../text/quantities.js";
import { printable, show } from "../../text/wording.js";
import { forUrl } from "../../traffic/messages.js";
import { toProbe, toWatch } from "../access.js";
import { traceUrl } from "./url-trace.js";

const SYSTEM = "kube-system";

function refuse(message: string): never {
  throw new InputError([printable(message)]);
}

/** One with no namespace is looked for beside the Service, and then in kube-system. */
async function findOther(
  { api }: Cluster,
  other: WatchRequest["also"][number],
  beside: string,
  signal: AbortSignal,
): Promise<Watched["also"][number]> {
  const { kind, name } = other;
  const namespaces = other.namespace === undefined ? [beside, SYSTEM] : [other.namespace];
  for (const namespace of namespaces) {
    await checkPermissions(
      api,
      [
        ...may("watch", "get", [`${kind.toLowerCase()}s.apps`], namespace),
        ...may("watch", "list", ["pods"], namespace),
      ],
      signal,
    );
    const found = await requestJson<Controller>(api, `${pathOfKind(namespace, kind)}/${name}`, { signal }).catch(
      ignoreMissing,
    );
    if (found) return { kind, name, namespace, labelSelector: labelSelectorOf(found.spec?.selector ?? {}) };
  }
  refuse(
    `--also-watch: there is no ${kind} ${show(name)} in ${namespaces.join(" or ")}; name its namespace as NAMESPACE/KIND/NAME`,
  );
}

/** Looks at the Service, and plans the one trial of `drainlab watch`. It changes nothing. */
export async function planWatch(
  cluster: Cluster,
  wish: WatchRequest,
  command: UserCommand,
  signal: AbortSignal,
): Promise<Plan> {
  const { api } = cluster;
  const { flags, inputs, requests, url, durationSeconds, timeoutSeconds } = wish;
  const namespace = wish.namespace ?? api.config.getContextObject(api.config.currentContext)?.namespace ?? "default";
  const name = `service/${wish.service}`;
  await checkPermissions(api, [...toWatch(namespace), ...toProbe(wish.probeNamespace)], signal);
  if (wish.probeNamespace !== undefined) {
    await api.core.readNamespace({ name: wish.probeNamespace }).catch((error: unknown) => {
      if (hasStatus(error, 404)) refuse(`--probe-namespace: the cluster has no namespace ${show(wish.probeNamespace)}`);
    });
  }

  const service = await api.core.readNamespacedService({ namespace, name: wish.service }).catch(ignoreMissing);
  if (!service) refuse(`There is no ${name} in the namespace ${namespace}; name its namespace with -n`);
  const { selector = {}, clusterIP, ports } = service.spec ?? {};
  if (Object.keys(selector).length === 0) refuse(`${name} has no selector, so there are no pods of its own to watch`);
  const serviceTarget = pickServiceTarget(serviceTargetsOf(wish.service, { clusterIP, ports }), wish.port);
  if ("refusal" in serviceTarget) refuse(`--port: ${serviceTarget.refusal}`);
  const labelSelector = labelSelectorOf({ matchLabels: selector });
  const { items } = await api.core.listNamespacedPod({ namespace, labelSelector });
  const pods = items.filter((pod) => isReady(pod) && !pod.metadata?.deletionTimestamp);
  wish.inputs.secrets.push(...secretsOf(items));
  const [pod] = pods;
  if (!pod?.spec) {
    const what = items.length === 0 ? "selects nothing: no pod has" : "has no ready pod among those with";
    refuse(`${name} ${what} the labels ${labelSelector}. See: kubectl -n ${namespace} get pods --show-labels`);
  }

  const also: Watched["also"] = [];
  for (const other of wish.also) also.push(await findOther(cluster, other, namespace, signal));
  const traffic = trafficOf({}, flags, pods.length);
  if (url !== undefined) traffic.streams.push({ via: "url", connection: "fresh" });
  const container = Math.max(
    0,
    pod.spec.containers.findIndex((it) => isBehind(serviceTarget, it)),
  );
  const trial: Trial = {
    ...{
      id: `${wish.service}/live/command`,
      scenario: wish.service,
      variant: "live",
      about: null,
      disruption: "command",
    },
    ...{
      app: "user",
      settings: settingsOf(pod.spec, container, pods.length),
      patches: [],
      traffic,
      repeat: 1,
    },
    maxErrors: flags.maxErrors ?? DEFAULTS.maxErrors,
    maxBaselineErrors: flags.maxBaselineErrors,
    readyTimeoutSeconds: DEFAULTS.readyTimeoutSeconds,
    expect: { verdict: "pass", because: [] },
  };
  const urls =
    url === undefined
      ? []
      : (requests ?? [DEFAULT_REQUEST]).map((it) => new URL(new URL(url).origin + forUrl(url, it).path));
  const trace = url === undefined ? undefined : await traceUrl(api, service, urls, signal);
  const urlLeadsThrough = trace?.through;
  const notes = [
    `Watched: ${describeServiceTarget(serviceTarget)} in ${namespace}, with ${counted(pods.length, "ready pod")}`,
    ...(service.spec?.sessionAffinity === "ClientIP"
      ? ["Warning: with its session affinity, only the ingress path reaches every pod"]
      : []),
    ...also.map((other) => `Also watched: ${other.kind.toLowerCase()}/${other.name} in ${other.namespace}`),
    ...(url === undefined
      ? []
      : [`From this machine: ${withoutQuery(url)}${urlLeadsThrough ? `, through ${urlLeadsThrough}` : ""}`]),
    ...(trace?.doubt
      ? [`Warning: nothing shows that --url leads to ${name}, so a pass will not cover your ingress: ${trace.doubt}`]
      : []),
  ];
  const watched = {
    namespace,
    selector,
    clusterIP: serviceTarget.isHeadless ? undefined : clusterIP,
    also,
    command,
    durationSeconds,
    timeoutSeconds,
    url,
  };
  const pinnedBy = pinningOf(service.spec, service.metadata?.annotations);
  const host = url === undefined ? undefined : new URL(url).host;
  return {
    trials: [
      aimAt(
        trial,
        { name, notes, lint: [], pinnedBy, urlLeadsThrough },
        { kind: "live", serviceTarget, host, requests, watched },
        inputs,
        refuse,
      ),
    ],
    claims: [],
    cluster: {},
    inputs,
  };
}
