/** Whether a trial's route can be given to the user's controller without harm. It only reads. */
import type { KubernetesListObject, V1Ingress, V1IngressClass } from "@kubernetes/client-node";
import { hasStatus, ignoreMissing, type Api } from "../../../kube/api.js";
import { requestJson } from "../../../kube/raw-api.js";
import { hostOfRoute } from "../../../manifests/route/route-object.js";
import { nameOfController, type UsersController } from "../../../model/gateway.js";
import { show, suggest } from "../../../text/wording.js";
import {
  coversHost,
  GATEWAY_API,
  gatewaysOf,
  INGRESS_API,
  rulesOfIngress,
  type Gateway,
  type HttpRoute,
} from "../../live/url-rules.js";

const A_TRIALS_URL = new URL(`http://${hostOfRoute("trial")}`);

/** These are proxies in the cluster, to which a new Ingress adds only a rule. Any other may create a balancer for it. */
const ONLY_ADDS_A_RULE =
  /^(k8s\.io\/[\w-]*ingress-nginx|nginx\.org\/|traefik\.io\/|haproxy\.org\/|haproxy-ingress\.github\.io\/|ingress-controllers\.konghq\.com\/|projectcontour\.io\/|istio\.io\/|apisix\.apache\.org\/|openshift\.io\/ingress-to-route|webapprouting\.kubernetes\.azure\.com\/)/;
/** No other Ingress can take a request that is sent to the balancer of ours. */
const HAS_A_BALANCER_FOR_EACH = /^(ingress\.k8s\.aws|eks\.amazonaws\.com)\/alb$/;
const PUBLISHES_NAMES = /tailscale|ngrok|cloudflare/;
const HAS_ONE_BALANCER = /^azure\/application-gateway/;

type GatewayRef = NonNullable<UsersController["gateway"]>;

export function readGateway(api: Api, { namespace, name }: GatewayRef, signal: AbortSignal): Promise<Gateway | void> {
  const path = `${GATEWAY_API}/namespaces/${namespace}/gateways/${name}`;
  return requestJson<Gateway>(api, path, { signal }).catch(ignoreMissing);
}

export const plainPortOf = ({ spec }: Gateway): number | undefined =>
  spec?.listeners?.find(({ protocol, hostname }) => protocol === "HTTP" && coversHost(hostname, A_TRIALS_URL))?.port;

async function list<T extends object>(api: Api, path: string, signal: AbortSignal): Promise<T[]> {
  return (await requestJson<KubernetesListObject<T>>(api, path, { signal })).items;
}

const takesAnyHost = (route: string): string =>
  `${route} takes requests for any host, so the trial's could reach its pods, and their answers would look like the copy's. Give it a host, or use another controller`;

async function whyNotGateway(api: Api, ref: GatewayRef, signal: AbortSignal): Promise<string | undefined> {
  const gateway = await readGateway(api, ref, signal);
  if (!gateway) return "the cluster has no such Gateway";
  if (plainPortOf(gateway) === undefined)
    return "it has no listener for plain HTTP that takes a host under .test, and drainlab uses neither TLS nor a real host name. Add a listener with no hostname";
  const listensForAnyHost = (route: HttpRoute): boolean =>
    gatewaysOf(route).some((it) => it.namespace === ref.namespace && it.name === ref.name) &&
    (route.spec?.hostnames?.length ? route.spec.hostnames : [undefined]).some((it) => coversHost(it, A_TRIALS_URL));
  const other = (await list<HttpRoute>(api, `${GATEWAY_API}/httproutes`, signal)).find(listensForAnyHost);
  return other && takesAnyHost(`httproute/${other.metadata?.name} in ${other.metadata?.namespace}`);
}

/** An AWS class can put every Ingress into one group, whatever the Ingress says. */
async function mayImposeGroup(api: Api, { spec }: V1IngressClass, signal: AbortSignal): Promise<boolean> {
  const { kind, apiGroup, name } = spec?.parameters ?? {};
  if (kind !== "IngressClassParams") return false;
  const path = `/apis/${apiGroup}/${apiGroup === "eks.amazonaws.com" ? "v1" : "v1beta1"}/ingressclassparams/${name}`;
  return requestJson<{ spec?: { group?: unknown } }>(api, path, { signal }).then(
    (params) => Boolean(params.spec?.group),
    (error: unknown) => hasStatus(error, 404) || hasStatus(error, 403) || Promise.reject(error as Error),
  );
}

async function whyNotClass(api: Api, wanted: UsersController, signal: AbortSignal): Promise<string | undefined> {
  const { ingressClass: name = "", mayCreateBalancer } = wanted;
  const classes = await list<V1IngressClass>(api, `${INGRESS_API}/ingressclasses`, signal);
  const found = classes.find(({ metadata }) => metadata?.name === name);
  const names = classes.map(({ metadata }) => metadata?.name ?? "");
  if (!found) return `the cluster has no such IngressClass${suggest(name, names)}`;

  const controller = found.spec?.controller ?? "";
  if (PUBLISHES_NAMES.test(controller))
    return `its controller, ${show(controller)}, would publish the copy under a name`;
  if (HAS_ONE_BALANCER.test(controller) || (await mayImposeGroup(api, found, signal)))
    return "the copy could join a balancer that real traffic shares. Use a class that has no group, and whose parameters drainlab may read";
  if (!ONLY_ADDS_A_RULE.test(controller) && !mayCreateBalancer)
    return `its controller, ${show(controller)}, may create a load balancer for each trial, which is billed. Add --allow-balancer to agree`;
  if (HAS_A_BALANCER_FOR_EACH.test(controller)) return undefined;

  // Many controllers also take an Ingress that names no class.
  const mayBeOfClass = ({ metadata, spec }: V1Ingress): boolean =>
    (spec?.ingressClassName ?? metadata?.annotations?.["kubernetes.io/ingress.class"] ?? name) === name;
  // A default backend beside rules serves only their hosts in some controllers. The probe finds that out.
  const listensForAnyHost = (ingress: V1Ingress): boolean =>
    rulesOfIngress(ingress).some(
      ({ host, path }, _, all) => (path !== undefined || all.length === 1) && coversHost(host, A_TRIALS_URL),
    );
  const ingresses = await list<V1Ingress>(api, `${INGRESS_API}/ingresses`, signal);
  const other = ingresses.filter(mayBeOfClass).find(listensForAnyHost);
  return other && takesAnyHost(`ingress/${other.metadata?.name} in ${other.metadata?.namespace}`);
}

/** Returns the reason, if the controller must not be used. */
export async function whyNotController(
  api: Api,
  controller: UsersController,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { gateway } = controller;
  const reason = await (gateway ? whyNotGateway(api, gateway, signal) : whyNotClass(api, controller, signal));
  return reason && `drainlab cannot test through ${nameOfController(controller)}: ${reason}`;
}
