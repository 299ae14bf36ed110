import { createNamespace } from "../../../cluster/namespaces.js";
import { explainUnready } from "../../../cluster/pods/unready.js";
import { hostOfRoute, routeObject } from "../../../manifests/route/route-object.js";
import { isReady } from "../../../model/kubernetes/object-status.js";
import { observeGateway } from "../../../observe/gateway/gateway.js";
import { hostAndPort } from "../../../text/address.js";
import { whyNotInstalled } from "../../copy/objects.js";
import { create } from "../shared/create.js";
import type { Gateway, GatewaySite } from "../shared/gateway.js";
import { describeRoute } from "../shared/route-status.js";
import { WEB_PORT } from "./arguments.js";
import { provideGateway } from "./gateway-api.js";
import { TRAEFIK, traefikObjects } from "./objects.js";
import { rolesFor } from "./roles.js";

const LOG_LINES = 200;

/**
 * After a change, Traefik holds back the next for all of its routes, so each trial has its own. It has a namespace of
 * its own too, since a copy's has no way out to the API server.
 */
export async function openTraefik(site: GatewaySite): Promise<Gateway> {
  const { cluster, runId, namespace, recorder, spec, observing } = site;
  const { core } = cluster.api;
  const [home, host] = [`${namespace}-gateway`, hostOfRoute(namespace)];
  await createNamespace(cluster, home, runId);
  const view = await observeGateway(cluster.api, home, recorder, observing);
  const readyPod = (): string | undefined => [...view.pods.values()].find(isReady)?.metadata?.name;
  let routePath = "";

  async function deploy(): Promise<undefined> {
    const parent =
      spec.route === "httproute" ? await provideGateway(site) : { ingressClass: namespace, hasObject: false };
    routePath = await create(routeObject(site.route, host, parent), namespace, site);
    for (const object of await rolesFor(home, site)) await create(object, namespace, site);
    for (const object of await traefikObjects(site)) await create(object, home, site);
  }

  async function explain(): Promise<string> {
    const name = readyPod();
    if (!name) return `Traefik did not start; --traefik-image sets its image. ${await explainUnready(cluster, home)}`;
    const log = await core.readNamespacedPodLog({
      namespace: home,
      name,
      container: TRAEFIK.name,
      tailLines: LOG_LINES,
    });
    const error = log.split("\n").findLast((line) => line !== "" && !line.startsWith("{"));
    const status = site.route.kind === "HTTPRoute" ? await describeRoute(routePath, site) : "";
    return `${status}${error ? ` Traefik's last message: ${error}` : ""}`.trim();
  }

  return {
    host,
    own: { ...view, namespace: home },
    deploy: () => deploy().catch(whyNotInstalled),
    explain,
    async findAddress() {
      if (!readyPod()) return undefined;
      const service = await core.readNamespacedService({ namespace: home, name: TRAEFIK.name });
      return hostAndPort(service.spec?.clusterIP ?? "", WEB_PORT);
    },
  };
}
