import { planRoute } from "../../manifests/route/plan-route.js";
import type { GatewaySpec } from "../../model/gateway.js";
import { APP } from "../../model/trial.js";
import { APP_PORT } from "../sample/sample-app.js";
import type { WorkloadContext, WorkloadSpec } from "../workload.js";
import { openController } from "./controller/open.js";
import type { Gateway, GatewaySite } from "./shared/gateway.js";
import { openTraefik } from "./traefik/open.js";

/** The workload's namespace must exist. */
export function openGateway(spec: GatewaySpec, workload: WorkloadSpec, context: WorkloadContext): Promise<Gateway> {
  const { namespace, recorder, victim, input, traffic } = workload;
  const route =
    (input?.kind === "copy" && input.route) || planRoute(spec.route, [], { service: APP, port: APP_PORT }, ["/"]);
  const requests = input?.requests.map((it) => ({ ...it, headers: { host: input.host, ...it.headers } })) ?? [];
  const site: GatewaySite = { ...context, namespace, recorder, victim, traffic, spec, route, requests };
  return spec.controller ? Promise.resolve(openController(spec.controller, site)) : openTraefik(site);
}
