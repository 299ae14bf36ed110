import type { V1PodSpec, V1Service } from "@kubernetes/client-node";
import { InputError } from "../../basics/errors.js";
import { pinningOf } from "../../manifests/pick/pinning.js";
import { describeServiceTarget, isBehind, servesNothing, type ServiceTarget } from "../../manifests/pick/port.js";
import { spokenAt, type Spoken } from "../../manifests/pick/protocol.js";
import { flagOf } from "../../options/option.js";
import { withoutQuery } from "../../scenario/requests.js";
import { counted } from "../../text/quantities.js";
import { printable } from "../../text/wording.js";
import type { UserCommand, Watched } from "../inputs.js";
import type { WatchRequest } from "../options/watch.js";
import type { Plan } from "../plan.js";
import { checkProtocolFits } from "../protocol-conflicts.js";
import { buildTrial } from "../trial.js";
import { settingsOf } from "../vary.js";
import { requestsFor } from "./user-requests.js";
import { attachWorkload } from "./user-trial.js";

/** What `workloads/live` found in the cluster. */
export interface LiveService extends Pick<Watched, "namespace" | "also"> {
  service: V1Service;
  serviceTarget: ServiceTarget;
  readyPods: number;
  podSpec: V1PodSpec;
  secrets: string[];
  /** `through` is the object that leads from `--url` to the Service. `doubt` says why no object is known to. */
  urlTrace: { through?: string; doubt?: string };
}

export function refuse(message: string): never {
  throw new InputError([printable(message)]);
}

/** Plans the one trial of `drainlab watch`. */
export function planLiveService(found: LiveService, request: WatchRequest, command: UserCommand): Plan {
  const { namespace, service, serviceTarget, readyPods, podSpec, also, urlTrace } = found;
  const { service: scenario, flags, inputs, requests, url, durationSeconds, timeoutSeconds } = request;
  const { selector = {}, sessionAffinity } = service.spec ?? {};
  const name = `service/${scenario}`;
  inputs.secrets.push(...found.secrets);

  const serving = podSpec.containers.findIndex((container) => isBehind(serviceTarget, container));
  const settings = settingsOf(podSpec, Math.max(0, serving), readyPods);
  // The flags were checked before the port was known, so nothing collects problems any more.
  const protocolOptions = {
    ...request.protocolOptions,
    blame: (key: string, why: string) => refuse(`${flagOf(key)}: ${why}`),
  };
  const isIdle = request.port === undefined && !protocolOptions.protocol && servesNothing([serviceTarget]);
  const spoken: Spoken = isIdle
    ? { protocol: "none", tls: false, because: "its only ports are for metrics or probes" }
    : spokenAt(serviceTarget, podSpec.containers[Math.max(0, serving)], protocolOptions.protocol);
  const live = { variant: "live", disruption: "command", app: "user", repeat: 1, hasUrl: url !== undefined } as const;
  const trial = buildTrial({ ...live, scenario, settings, spoken, protocolOptions }, flags);
  checkProtocolFits(trial, protocolOptions, flags, refuse);
  if (url !== undefined && spoken.protocol === "none")
    refuse("--url: drainlab sends this Service nothing; name its --port and --protocol");
  const { because } = spoken;
  const sent = requestsFor(trial, { requests, options: protocolOptions, because }, refuse);

  const { through, doubt } = urlTrace;
  const notes = [
    `Watched: ${describeServiceTarget(serviceTarget)} in ${namespace}, with ${counted(readyPods, "ready pod")}`,
    sessionAffinity === "ClientIP" && "Warning: with its session affinity, only the ingress path reaches every pod",
    ...also.map((other) => `Also watched: ${other.kind.toLowerCase()}/${other.name} in ${other.namespace}`),
    url && `From this machine: ${withoutQuery(url)}${through ? `, through ${through}` : ""}`,
    doubt && `Warning: nothing shows that --url leads to ${name}, so a pass will not cover your ingress: ${doubt}`,
  ].filter((note) => typeof note === "string");
  const pinnedBy = pinningOf(service.spec, service.metadata?.annotations);
  const workload = { name, notes, lint: [], pinnedBy, urlLeadsThrough: through };

  const clusterIP = serviceTarget.isHeadless ? undefined : service.spec?.clusterIP;
  const watched = { namespace, selector, clusterIP, also, command, durationSeconds, timeoutSeconds, url };
  const input = { kind: "live", serviceTarget, host: url && new URL(url).host, because, ...sent, watched } as const;
  return { trials: [attachWorkload(trial, workload, input, inputs, refuse)], claims: [], cluster: {}, inputs };
}
