import type { RoutePlan } from "../../../manifests/route/plan-route.js";
import type { GatewaySpec } from "../../../model/gateway.js";
import type { GatewayView } from "../../../observe/gateway/gateway.js";
import type { RequestSpec } from "../../../scenario/requests.js";
import type { WorkloadContext, WorkloadSpec } from "../../workload.js";

/** What a trial's `gateway` streams are sent to: a Traefik of its own, or the user's controller. */
export interface Gateway {
  /** The host name of the trial's route. */
  host: string;
  /** Creates the route, and the gateway if it is the trial's own. If it cannot, it returns the reason. */
  deploy(): Promise<string | undefined>;
  /** Where the probe reaches it, as `host:port`. It is undefined until there is such a place. */
  findAddress(): Promise<string | undefined>;
  /** What the cluster says of it and of the route, for when no request gets through. */
  explain(): Promise<string>;
  /** Only for the trial's own Traefik. */
  own?: GatewayView & { namespace: string };
}

export interface GatewaySite
  extends WorkloadContext, Pick<WorkloadSpec, "namespace" | "recorder" | "victim" | "traffic"> {
  spec: GatewaySpec;
  route: RoutePlan;
  /** The user's requests, each with its Host. A sample app has none. */
  requests: RequestSpec[];
}
