import { TRAEFIK_SETTINGS, type GatewayRoute, type GatewaySpec, type TraefikSettings } from "../../../model/gateway.js";
import { LOGGED_FIELDS, LOGGED_HEADERS } from "../../../observe/gateway/access-log.js";

export const WEB_PORT = 8000;
export const PING_PORT = 8080;
export const CLASS_LABEL = "drainlab/gateway";

// With its own 30 s, the probe would give up on a pod that has gone before Traefik says so.
const DIAL_SECONDS = 5;

/** Each makes Traefik watch one namespace, and take only the routes of the class that is named after it. */
const PROVIDERS: Record<GatewayRoute, (namespace: string) => string[]> = {
  ingress: (namespace) => [
    `providers.kubernetesIngress.namespaces=${namespace}`,
    `providers.kubernetesIngress.ingressClass=${namespace}`,
    "providers.kubernetesIngress.disableClusterScopeResources=true",
  ],
  httproute: (namespace) => [
    `providers.kubernetesGateway.namespaces=${namespace}`,
    `providers.kubernetesGateway.labelSelector=${CLASS_LABEL}=${namespace}`,
  ],
  "ingress-nginx": (namespace) => [
    `providers.kubernetesIngressNGINX.watchNamespace=${namespace}`,
    `providers.kubernetesIngressNGINX.ingressClass=${namespace}`,
    `providers.kubernetesIngressNGINX.proxyConnectTimeout=${DIAL_SECONDS}`,
    // It would try another pod, and its log would not show that.
    "providers.kubernetesIngressNGINX.proxyNextUpstream=off",
  ],
};

/** The settings that make the access log say what the record needs, and nothing else. */
export const LOG_ARGUMENTS = [
  "accessLog.format=json",
  "accessLog.fields.defaultMode=drop",
  ...LOGGED_FIELDS.map((name) => `accessLog.fields.names.${name}=keep`),
  ...LOGGED_HEADERS.map((name) => `accessLog.fields.headers.names.${name}=keep`),
  "log.noColor=true",
  "global.checkNewVersion=false",
].map((setting) => `--${setting}`);

function settingsOf(settings: TraefikSettings): string[] {
  return Object.entries(TRAEFIK_SETTINGS).flatMap(([name, [section, type]]) => {
    const value = settings[name as keyof TraefikSettings];
    if (value === undefined) return [];
    return `${section}.${name}=${type === "seconds" ? `${Math.round(value * 1000)}ms` : value}`;
  });
}

/** `hostFile` defines the middleware `host`, which gives each request the Host that the app expects. */
export function traefikArguments({ route, traefik = {} }: GatewaySpec, namespace: string, hostFile?: string): string[] {
  const settings = [
    `entryPoints.web.address=:${WEB_PORT}`,
    "entryPoints.web.asDefault=true",
    `entryPoints.traefik.address=:${PING_PORT}`,
    "ping=true",
    ...PROVIDERS[route](namespace),
    ...(hostFile ? [`providers.file.filename=${hostFile}`, "providers.file.watch=false"] : []),
    ...(hostFile ? ["entryPoints.web.http.middlewares=host@file"] : []),
    ...settingsOf({ dialTimeout: DIAL_SECONDS, ...traefik }),
  ];
  return [...LOG_ARGUMENTS, ...settings.map((setting) => `--${setting}`)];
}
