import { pathOf, PATHS, VIAS, type Via } from "./paths.js";
import {
  isLasting,
  isPlainHttp,
  SAMPLE_METHODS,
  type Dialect,
  type ProbeProtocol,
  type StreamRules,
} from "./protocols.js";
import { CONNECTIONS, type Connection, type Stream, type Traffic } from "./trial.js";

/** Such a stream picks a pod for each request, and sends it on a connection that it keeps open to that pod. */
export const isPooled = ({ via, connection }: Stream): boolean =>
  connection === "keep-alive" && PATHS[via].routing === "endpoints";

export const usesGateway = (stream: Stream | undefined): boolean => pathOf(stream)?.routing === "gateway";

/** The gateway's log names the pod that each request of such a stream went to. */
export const hasGatewayLog = (stream: Stream | undefined): boolean =>
  pathOf(stream)?.evidence.includes("gateway-log") ?? false;

/** The gateway pools its connections to the pods, whichever kind of connection the client has to it. */
export const keepsAliveToPod = (stream: Stream | undefined): boolean =>
  stream?.connection === "keep-alive" || hasGatewayLog(stream);

/** k6's script has only these ways to send. The probe's own clients send any other stream. */
export const canK6Send = (stream: Stream): boolean =>
  isPlainHttp(stream) && ["kube-proxy", "endpoints"].includes(PATHS[stream.via].routing) && !isPooled(stream);

/** The names of the paths into which a lag can be injected, for messages. */
export const LAGGED_PATHS = VIAS.filter((via) => PATHS[via].followsEndpoints).join(" or ");

export const WHY_NO_LAG = `delays only the ${LAGGED_PATHS} path, which is not among the streams`;

export const canBeLagged = (streams: readonly Stream[]): boolean =>
  streams.some(({ via }) => PATHS[via].followsEndpoints);

/** A steady stream is sent at the trial's rate, on a path that real clients take. The others go straight to a pod. */
export const isSteady = (stream: Stream | undefined): boolean => pathOf(stream)?.routing !== "each-pod";

/** drainlab sends such a stream itself. The other kind is what the user's own client reports. */
export const isOurStream = (stream: Stream | undefined): boolean => pathOf(stream)?.sentFrom !== "client";

export const hasClient = ({ streams }: Pick<Traffic, "streams">): boolean => !streams.every(isOurStream);

export const CLIENT_STREAM: Stream = { via: "client", connection: "fresh", protocol: "client" };

/** Each request of such a stream has a connection of its own. */
export const opensConnections = (stream: Stream): boolean =>
  isSteady(stream) && isOurStream(stream) && stream.connection === "fresh";

/** Such a stream leaves a pod when the pod's routes go, so a preStop hook can outlast it. */
export const routesEachRequest = (stream: Stream | undefined): boolean =>
  stream !== undefined && (opensConnections(stream) || isPooled(stream) || usesGateway(stream));

/** What another stream needs to speak as these do. */
export function protocolFieldsOf(streams: readonly Stream[]): Pick<Stream, "protocol" | "tls"> {
  const { protocol, tls } = streams.find(isOurStream) ?? {};
  return { ...(protocol && { protocol }), ...(tls && { tls }) };
}

/** The streams that test how a pod of a copy stops: held requests, and a kept-alive connection to each pod. */
export function podStreams(asked: readonly Stream[]): Stream[] {
  if (!asked.some(isOurStream)) return [];
  const speaking = protocolFieldsOf(asked);
  if (isLasting(speaking)) return [{ via: "pod", connection: "keep-alive", ...speaking }];
  // A client's connection ends at the gateway. Its log shows that the gateway's own connections led to each pod.
  const keepsAlive = asked.some((it) => it.connection === "keep-alive" && !hasGatewayLog(it));
  const kinds = CONNECTIONS.filter((it) => it === "fresh" || keepsAlive);
  return kinds.map((connection) => ({ via: "pod", connection, ...speaking }));
}

/** How the probe talks to a trial's pods, as far as the trial says. Undefined for plain HTTP/1.1. */
export function dialectOf(traffic: Pick<Traffic, "streams" | keyof StreamRules>): Dialect | undefined {
  const { streams, grpcMethod, lastEvent, resumes, silenceSeconds } = traffic;
  const protocol = protocolFieldsOf(streams).protocol as ProbeProtocol | undefined;
  const isStreaming = grpcMethod === SAMPLE_METHODS[1];
  return protocol && { protocol, grpcMethod, lastEvent, resumes, silenceSeconds, isStreaming };
}

/** Every stream that the flags allow. A flag that was not given allows everything. */
export function allowedStreams(vias: readonly Via[], connections: readonly Connection[]): Stream[] {
  const kinds = connections.length > 0 ? connections : CONNECTIONS;
  return (vias.length > 0 ? vias : VIAS).flatMap((via) => kinds.map((connection) => ({ via, connection })));
}

/** Keeps the scenario's streams that the flags allow, and adds streams for any flag value that they leave out. */
export function chooseStreams(
  streams: readonly Stream[],
  vias: readonly Via[],
  connections: readonly Connection[],
): Stream[] {
  const allowed = allowedStreams(vias, connections);
  const kept = streams.filter((own) => allowed.some((it) => it.via === own.via && it.connection === own.connection));
  // A gateway has to be started, so it is not added unasked.
  const isWanted = (via: Via): boolean =>
    PATHS[via].routing !== "gateway" || vias.includes(via) || streams.some((own) => own.via === via);
  const added = allowed.filter(
    ({ via, connection }) =>
      (vias.includes(via) && !kept.some((own) => own.via === via)) ||
      (connections.includes(connection) && !kept.some((own) => own.connection === connection) && isWanted(via)),
  );
  return [...kept, ...added];
}

export const nameOfStream = ({ via, connection, script }: Stream): string =>
  script ?? (via === "client" ? via : `${via} ${connection}`);
