export const TRAEFIK_VERSION = "3.7.1";

/** What leads from a gateway to the Service. `ingress-nginx` is an Ingress that Traefik's NGINX provider reads. */
export const GATEWAY_ROUTES = ["ingress", "httproute", "ingress-nginx"] as const;
export type GatewayRoute = (typeof GATEWAY_ROUTES)[number];

const TRANSPORT = "entryPoints.web.transport";
const TO_PODS = "serversTransport.forwardingTimeouts";

/** The settings of Traefik that users may change, with the section and the type of each. None can hide a loss. */
export const TRAEFIK_SETTINGS = {
  providersThrottleDuration: ["providers", "seconds"],
  requestAcceptGraceTimeout: [`${TRANSPORT}.lifeCycle`, "seconds"],
  graceTimeOut: [`${TRANSPORT}.lifeCycle`, "seconds"],
  keepAliveMaxTime: [TRANSPORT, "seconds"],
  keepAliveMaxRequests: [TRANSPORT, "count"],
  maxIdleConnsPerHost: ["serversTransport", "count"],
  dialTimeout: [TO_PODS, "seconds"],
  responseHeaderTimeout: [TO_PODS, "seconds"],
  idleConnTimeout: [TO_PODS, "seconds"],
} as const;

export type TraefikSettings = Partial<Record<keyof typeof TRAEFIK_SETTINGS, number>>;

/** A controller that is already on the cluster. It has either `ingressClass` or `gateway`. */
export interface UsersController {
  ingressClass?: string;
  gateway?: { namespace: string; name: string };
  /** `host:port`. Left out, the status of the route or of the Gateway gives it. */
  address?: string;
  mayCreateBalancer?: boolean;
}

/** What a trial's `gateway` streams go through. With no `controller`, drainlab starts a Traefik for the trial. */
export interface GatewaySpec {
  route: GatewayRoute;
  traefik?: TraefikSettings;
  controller?: UsersController;
}

export const startsTraefik = ({ gateway }: { gateway?: GatewaySpec }): boolean =>
  gateway !== undefined && !gateway.controller;

/** Such as `ingressclass/nginx` or `gateway/edge/public`. */
export const nameOfController = ({ ingressClass, gateway }: UsersController): string =>
  gateway ? `gateway/${gateway.namespace}/${gateway.name}` : `ingressclass/${ingressClass}`;

export const nameOfGateway = ({ controller }: GatewaySpec): string =>
  controller ? nameOfController(controller) : `Traefik ${TRAEFIK_VERSION}`;

export const ROUTE_NAMES: Record<GatewayRoute, string> = {
  ingress: "an Ingress",
  httproute: "an HTTPRoute",
  "ingress-nginx": "an Ingress that its NGINX provider reads",
};

/** The error of a request that was answered only because the gateway sent it again. */
export const RESCUED = "RESCUED";
