import { InputError } from "../../basics/errors.js";
import type { Api } from "../../kube/api.js";
import { permissionsTo, type Permission } from "../../kube/permissions.js";
import { GATEWAY_GROUP } from "../../manifests/route/route-object.js";
import type { Trial } from "../../model/trial.js";
import { printable } from "../../text/wording.js";
import { whyNotController } from "./controller/check.js";
import { hasShippedRole } from "./traefik/roles.js";

const INGRESSES = "ingresses.networking.k8s.io";
const ROUTES = `httproutes.${GATEWAY_GROUP}`;
const RBAC = "rbac.authorization.k8s.io";

/** What the trials' gateways need on a user's cluster. The flags give every trial the same controller, or none. */
export async function toRoute(api: Api, trials: Trial[], signal: AbortSignal): Promise<Permission[]> {
  const gateway = trials.find(({ traffic }) => traffic.gateway)?.traffic.gateway;
  if (!gateway) return [];
  const { controller } = gateway;
  if (controller) {
    const route = controller.gateway ? ROUTES : INGRESSES;
    return [
      ...permissionsTo("gateway", "create get delete", [route]),
      ...permissionsTo("watch", "list", [route]),
      ...(controller.gateway
        ? permissionsTo("watch", "get", [`gateways.${GATEWAY_GROUP}`], controller.gateway.namespace)
        : permissionsTo("gateway", "list", ["ingressclasses.networking.k8s.io"])),
    ];
  }
  const roles = (await hasShippedRole(api, signal)) ? [] : [`roles.${RBAC}`];
  return [
    ...permissionsTo("gateway", "create", [INGRESSES, `rolebindings.${RBAC}`, ...roles]),
    ...permissionsTo("watch", "create", ["configmaps"]),
    ...permissionsTo("watch", "get", ["services"]),
    ...permissionsTo("verify", "create", ["serviceaccounts"]),
    ...permissionsTo("verify", "create patch", ["deployments.apps"]),
    ...permissionsTo("verify", "get", ["pods/log"]),
  ];
}

/** @throws InputError if the trials are to go through a controller that must not be used. */
export async function checkController(api: Api, trials: Trial[], signal: AbortSignal): Promise<void> {
  const controller = trials[0]?.traffic.gateway?.controller;
  const refusal = controller && (await whyNotController(api, controller, signal));
  if (refusal) throw new InputError([printable(refusal)]);
}
