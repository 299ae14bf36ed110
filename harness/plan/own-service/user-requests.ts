/** What the probe sends to the user's workload in the trial's protocol, and how the plan says so. */
import type { Blame } from "../../input/problems.js";
import { describeProtocol, HEALTH_CHECK, isPlainHttp } from "../../model/protocols.js";
import { hasClient, isOurStream } from "../../model/streams.js";
import type { Trial } from "../../model/trial.js";
import { DEFAULT_REQUEST, describeRequest, type RequestSpec } from "../../scenario/requests.js";
import type { TrialInput } from "../inputs.js";
import type { ProtocolOptions } from "../options/protocol.js";
import { protocolIn, whyNotRequests } from "../protocol-conflicts.js";

/** What the user asked of the traffic. `because` is why the port is taken to speak its protocol. */
export interface Asked {
  requests: RequestSpec[] | undefined;
  options: ProtocolOptions;
  because: string | undefined;
}

export function requestsFor(
  trial: Trial,
  { requests, options }: Asked,
  blame: Blame,
): Pick<TrialInput, "requests" | "dialect"> {
  const { block, message, ca, call } = options;
  const protocol = protocolIn(trial);
  const refusal = whyNotRequests(protocol, requests);
  if (refusal) blame(refusal);
  const [first = DEFAULT_REQUEST] = requests ?? [];
  const tls = trial.traffic.streams[0]?.tls ? { ca, insecure: block.insecure } : undefined;
  const dialect = (tls ?? call) && { tls, isStreaming: call?.isStreaming };
  const path = `/${block.grpcMethod ?? HEALTH_CHECK}`;
  const own = {
    none: [],
    // Until the message is encoded, the body holds its JSON.
    grpc: [{ ...first, method: "POST", path, body: message ?? "{}", message: call?.message }],
    websocket: [{ ...first, body: message }],
  };
  return { requests: own[protocol as keyof typeof own] ?? requests ?? [first], ...(dialect && { dialect }) };
}

export function describeTraffic(
  trial: Trial,
  requests: RequestSpec[],
  host: string | undefined,
  because: string | undefined,
): string[] {
  const { streams } = trial.traffic;
  const first = streams.find(isOurStream);
  const ofClient = hasClient(trial.traffic)
    ? ["Your client runs beside the copy, with the workload's environment"]
    : [];
  if (!first) {
    const why = because ? `, since ${because} (--port and --protocol name one)` : "";
    return hasClient(trial.traffic)
      ? ofClient
      : [`Nothing is sent${why}. Only how its pods stop is tested, and not whether a job is lost`];
  }
  const namesHost = host !== undefined && requests.some(({ headers }) => headers.host === undefined);
  const what = requests.map((it) => (first.protocol === "grpc" ? it.path.slice(1) : describeRequest(it)));
  return [
    ...(!isPlainHttp(first) ? [`Protocol: ${describeProtocol(first)}${because ? `, since ${because}` : ""}`] : []),
    `Requests: ${what.join(", ")}${namesHost ? `, with Host: ${host}` : ""}`,
    ...ofClient,
  ];
}
