import { hostOfRoute, routeObject } from "../../../manifests/route/route-object.js";
import type { UsersController } from "../../../model/gateway.js";
import { hostAndPort } from "../../../text/address.js";
import { whyNotInstalled } from "../../copy/objects.js";
import { addressesOf } from "../../live/url-rules.js";
import { create } from "../shared/create.js";
import type { Gateway, GatewaySite } from "../shared/gateway.js";
import { describeRoute, readRoute } from "../shared/route-status.js";
import { plainPortOf, readGateway, whyNotController } from "./check.js";

const HTTP_PORT = 80;

/** A controller that is already on the cluster. drainlab gives it one route, and changes nothing else of it. */
export function openController(controller: UsersController, site: GatewaySite): Gateway {
  const { cluster, namespace, signal } = site;
  const { gateway, ingressClass = "" } = controller;
  const host = hostOfRoute(namespace);
  let path = "";

  async function deploy(): Promise<string | undefined> {
    const refusal = await whyNotController(cluster.api, controller, signal);
    if (refusal) return `${refusal}.`;
    const route = routeObject(site.route, host, gateway ? { gateway } : { ingressClass, hasObject: true });
    // The route is gone only once its controller has removed any balancer, so the journal lists it by itself.
    path = await create(route, namespace, site, { isJournalled: true });
    return undefined;
  }

  async function findAddress(): Promise<string | undefined> {
    if (controller.address) return controller.address;
    if (!gateway) {
      const [address] = addressesOf((await readRoute(path, site)).status?.loadBalancer);
      return address && hostAndPort(address, HTTP_PORT);
    }
    const live = (await readGateway(cluster.api, gateway, signal)) ?? {};
    const address = live.status?.addresses?.[0]?.value;
    return address && hostAndPort(address, plainPortOf(live) ?? HTTP_PORT);
  }

  async function explain(): Promise<string> {
    const status = await describeRoute(path, site);
    const advice = [
      status.includes("NotAllowedByListeners") &&
        "--like-namespace gives the trial's namespace the labels that a listener selects.",
      !(await findAddress()) && "If your controller publishes no address, give one with --gateway-address.",
    ];
    return [status, ...advice].filter(Boolean).join(" ");
  }

  return { host, deploy: () => deploy().catch(whyNotInstalled), findAddress, explain };
}
