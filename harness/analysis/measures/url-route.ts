import { pathOf } from "../../model/paths.js";
import type { Stream, UserWorkload } from "../../model/trial.js";

const INGRESS = "your own ingress or load balancer";

/**
 * What a pass leaves untested of the way in, if anything. Any server can answer a URL, so its stream counts only where the
 * cluster's own objects led from it to the Service.
 */
export function untestedIngress(streams: Stream[], workload: UserWorkload | undefined): string | false {
  if (!streams.some((stream) => pathOf(stream)?.proxy === "unknown")) return INGRESS;
  return !workload?.urlLeadsThrough && `${INGRESS}, since nothing shows that --url leads to these pods`;
}
