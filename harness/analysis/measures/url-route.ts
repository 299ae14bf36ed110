import { pathOf } from "../../model/paths.js";
import type { Stream, UserWorkload } from "../../model/trial.js";

const INGRESS = "your own ingress or load balancer";

/**
 * Says that the user's ingress went untested, or returns false. Any server can answer a URL, so a stream to `--url`
 * counts only if the cluster's own objects lead from that URL to the Service.
 */
export function untestedIngress(streams: Stream[], workload: UserWorkload | undefined): string | false {
  if (streams.some(({ controller }) => controller)) return "TLS, and whether your controller hid a loss by a retry";
  if (!streams.some((stream) => pathOf(stream)?.proxy === "unknown")) return INGRESS;
  return !workload?.urlLeadsThrough && `${INGRESS}, since nothing shows that --url leads to these pods`;
}
