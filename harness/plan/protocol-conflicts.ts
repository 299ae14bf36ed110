/** Refuses what the trial's protocol would ignore, since a pass would seem to have tested it. */
import type { Blame } from "../input/problems.js";
import { pathOf } from "../model/paths.js";
import {
  describeProtocol,
  isPlainHttp,
  protocolNameOf,
  protocolOf,
  SAMPLE_METHODS,
  type ProtocolChoice,
} from "../model/protocols.js";
import { hasClient, isOurStream } from "../model/streams.js";
import type { Trial } from "../model/trial.js";
import type { RequestSpec } from "../scenario/requests.js";
import type { ProtocolKey } from "../scenario/schema/protocol.js";
import { alternatives } from "../text/wording.js";
import type { Flags } from "./options/flags.js";
import type { ProtocolOptions } from "./options/protocol.js";

const ONLY_FOR: Partial<Record<ProtocolKey, ProtocolChoice[]>> = {
  grpcMethod: ["grpc"],
  descriptorSet: ["grpc"],
  message: ["grpc", "websocket"],
  lastEvent: ["sse"],
  resumes: ["sse"],
};
const OF_TLS = ["tls", "ca", "insecure"] as const;
const NOT_FOR_SAMPLES = [...OF_TLS, "message", "descriptorSet", "lastEvent", "clientCommand", "clientImage"] as const;

export const protocolIn = ({ traffic }: Trial): ProtocolChoice => {
  const stream = traffic.streams.find(isOurStream);
  return stream ? (protocolNameOf(stream) as ProtocolChoice) : "none";
};

function checkOptions(trial: Trial, { block, blame }: ProtocolOptions): void {
  const protocol = protocolIn(trial);
  const refuse = (keys: readonly ProtocolKey[], message: string): void =>
    keys.filter((key) => key in block).forEach((key) => blame(key, message));

  for (const [key, protocols] of Object.entries(ONLY_FOR))
    if (!protocols.includes(protocol))
      refuse([key as ProtocolKey], `is for ${alternatives(protocols)}, and the protocol is ${protocol}`);
  if (!hasClient(trial.traffic))
    refuse(["clientTimeout", "allowRestarts"], "is for a client of your own; name that with --client-command");
  if (!hasClient(trial.traffic) && ["http1", "h2c", "none"].includes(protocol))
    refuse(["silence"], "is for streams that last, and for a client of your own");
  if (protocol === "none")
    refuse(OF_TLS, "is for drainlab's own traffic, and this trial has none; name its --protocol");

  if (trial.app === "user") return;
  refuse(NOT_FOR_SAMPLES, "is for your own manifests, and not for a sample app");
  if (block.grpcMethod && !SAMPLE_METHODS.some((it) => it === block.grpcMethod))
    blame("grpcMethod", `the sample app has only ${SAMPLE_METHODS.join(" and ")}`);
  const own = { node: protocol, aspnet: "http1", worker: "none" }[trial.app];
  if (protocol !== own) blame("protocol", `the ${trial.app} app takes only ${own}`);
}

function checkPaths(trial: Trial, flags: Flags, blame: Blame): void {
  const { streams, gateway, engine } = trial.traffic;
  const first = streams.find(isOurStream);
  if (!first) {
    const shapesTraffic =
      flags.vias.length + flags.connections.length > 0 || (flags.gateway ?? flags.k6Script ?? engine);
    if (shapesTraffic || trial.disruption.includes("gateway-restart"))
      blame(
        "drainlab sends this workload nothing, so no path, gateway or engine applies; name its --port and --protocol",
      );
    return;
  }
  if (isPlainHttp(first)) return;
  const label = describeProtocol(first);
  if (streams.some((it) => pathOf(it)?.proxy === "nginx"))
    blame(`the proxy path carries only plain HTTP/1.1, and not ${label}`);
  if (engine === "k6" || streams.some(({ script }) => script))
    blame(`k6 sends only plain HTTP/1.1 here, and not ${label}`);
  if (gateway && first.tls)
    blame("a gateway reaches the pods without TLS; pick a plain port with --port, or leave the gateway out");
  if (gateway?.route === "ingress-nginx" && protocolOf(first).wire === "http2")
    blame(`the ingress-nginx route does not carry ${label} here; use --gateway-route ingress or httproute`);
}

export function checkProtocolFits(trial: Trial, options: ProtocolOptions, flags: Flags, blame: Blame): void {
  checkOptions(trial, options);
  checkPaths(trial, flags, blame);
}

/** Why these requests do not suit the protocol, if they do not. */
export function whyNotRequests(protocol: ProtocolChoice, requests: RequestSpec[] | undefined): string | undefined {
  const [first] = requests ?? [];
  if (!requests || !first) return undefined;
  if (protocol === "none")
    return "drainlab sends this workload nothing, so no request applies; name its --port and --protocol";
  const isGrpcCode = (status: number): boolean => status < 100;
  if (requests.some(({ ok }) => ok?.some((status) => isGrpcCode(status) !== (protocol === "grpc"))))
    return protocol === "grpc"
      ? "for gRPC, --ok takes statuses such as OK,NOT_FOUND"
      : "--ok has a gRPC status, and the protocol is not gRPC";
  if (protocol === "http1" || protocol === "h2c") return undefined;
  if (requests.length > 1) return `${protocol} takes one request, and no slow one`;
  if (protocol !== "grpc" && first.ok) return `--ok does not apply to ${protocol}`;
  if (protocol === "sse") return undefined;
  if (first.body !== undefined || first.method !== "GET")
    return `${protocol} takes no method or body; give what it sends with --message`;
  return protocol === "grpc" && first.path !== "/"
    ? "grpc takes no path; name what it calls with --grpc-method"
    : undefined;
}
