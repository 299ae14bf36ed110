import { PATHS, type Path } from "../../../model/paths.js";
import type { Stream } from "../../../model/trial.js";
import type { FlowSpec } from "../../messages.js";
import type { Ledger } from "../ledger.js";
import { clientOf } from "../protocols/clients.js";
import { createWorkPicker, mixOf } from "../request-mix.js";
import { endpointsSender } from "./endpoints.js";
import { gatewaySender } from "./gateway.js";
import { kubeProxySender } from "./kube-proxy.js";
import type { Sender, SenderOptions } from "./sender.js";
import { urlSender } from "./url.js";

/** `each-pod` streams have no rate, so they have a flow of their own in place of a sender. */
type SteadyRouting = Exclude<Path["routing"], "each-pod">;

const SENDERS: Record<SteadyRouting, (options: SenderOptions) => Sender> = {
  "kube-proxy": kubeProxySender,
  endpoints: endpointsSender,
  gateway: gatewaySender,
  unknown: urlSender,
};

export function createSender(spec: FlowSpec, index: number, nginx: string, ledger: Ledger): Sender {
  const stream = spec.streams[index] as Stream;
  const routing = PATHS[stream.via].routing as SteadyRouting;
  const mix = mixOf(spec, index);
  // The user's pods do not name themselves. Unless they are picked in turn, they count as one pod with all of the traffic.
  const countAsOne = spec.requests !== undefined && routing !== "endpoints" && routing !== "gateway";
  if (countAsOne) mix.slowEveryMs /= spec.replicas;
  // Before the baseline and after the last pod has died, a slow request would only be waited for.
  const picker = createWorkPicker(mix, () => ledger.phase !== "warm-up" && !ledger.isWindingDown);
  const pods = countAsOne ? 1 : spec.replicas;
  return SENDERS[routing]({ spec, stream, client: clientOf(spec.dialect), picker, pods, nginx, ledger });
}
