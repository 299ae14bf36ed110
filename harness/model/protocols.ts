/** By their code. */
export const GRPC_STATUSES = [
  ...["OK", "CANCELLED", "UNKNOWN", "INVALID_ARGUMENT", "DEADLINE_EXCEEDED", "NOT_FOUND", "ALREADY_EXISTS"],
  ...["PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION", "ABORTED", "OUT_OF_RANGE", "UNIMPLEMENTED"],
  ...["INTERNAL", "UNAVAILABLE", "DATA_LOSS", "UNAUTHENTICATED"],
];

/** WebSocket's code for a connection that ended with no close frame. */
export const NO_CLOSE_FRAME = "1006";

/** The errors of streams and jobs that no protocol has a name for. docs/protocols.md explains each. */
export const LOSS = {
  silence: "SILENCE",
  noEndpoint: "NO_ENDPOINT",
  wrongType: "WRONG_CONTENT_TYPE",
  noStatus: "NO_STATUS",
  noLastEvent: "NO_LAST_EVENT",
  noId: "NO_ID",
  idGap: "ID_GAP",
  jobLost: "JOB_LOST",
  jobRestarted: "JOB_RESTARTED",
  jobDoneTwice: "JOB_DONE_TWICE",
} as const;

const isNumber = (error: string): boolean => /^\d+$/.test(error);
const isRefusal = (error: string): boolean => isNumber(error) || error === LOSS.wrongType;

/** The protocols that a stream can speak. All but the last have a client in `traffic/probe/protocols`. */
export const PROTOCOLS = {
  http1: { label: "HTTP/1.1", wire: "http1", isStatus: isNumber },
  h2c: { label: "HTTP/2", wire: "http2", isStatus: isNumber },
  grpc: { label: "gRPC", wire: "http2", isStatus: (error) => isRefusal(error) || GRPC_STATUSES.includes(error) },
  websocket: { label: "WebSocket", wire: "http1", isStatus: (error) => isNumber(error) && error !== NO_CLOSE_FRAME },
  sse: { label: "server-sent events", wire: "http1", isStatus: isRefusal },
  client: { label: "the client's attempts", wire: "unknown", isStatus: () => false },
} as const satisfies Record<string, Protocol>;

export interface Protocol {
  label: string;
  /** What carries it. A gateway has to be told of `http2`, and the tap beside Traefik cannot read that. */
  wire: "http1" | "http2" | "unknown";
  /** Whether a recorded error is an answer's status, such as `502`, and not a broken connection's code. */
  isStatus(error: string): boolean;
}

export type ProtocolName = keyof typeof PROTOCOLS;

/** Those that the probe speaks. */
export const PROBE_PROTOCOLS = ["http1", "h2c", "grpc", "websocket", "sse"] as const;
export type ProbeProtocol = (typeof PROBE_PROTOCOLS)[number];

/** With `none`, the probe sends nothing. */
export const PROTOCOL_CHOICES = [...PROBE_PROTOCOLS, "none"] as const;
export type ProtocolChoice = (typeof PROTOCOL_CHOICES)[number];

type Speaker = { protocol?: ProtocolName; tls?: unknown } | undefined;

export const protocolNameOf = (stream: Speaker): ProtocolName => stream?.protocol ?? "http1";

export const protocolOf = (stream: Speaker): Protocol => PROTOCOLS[protocolNameOf(stream)];

/** The probe's nginx and k6 pass on nothing else. */
export const isPlainHttp = (stream: Speaker): boolean => protocolNameOf(stream) === "http1" && !stream?.tls;

export const describeProtocol = (stream: Speaker): string =>
  `${protocolOf(stream).label}${stream?.tls ? " over TLS" : ""}`;

export const HEALTH_CHECK = "grpc.health.v1.Health/Check";

/** The sample app's gRPC methods. The first is unary, and the second a stream that never ends. */
export const SAMPLE_METHODS = ["drainlab.Sample/Work", "drainlab.Sample/Follow"] as const;

/** How long a WebSocket or the user's client may be silent, unless the user says otherwise. */
export const USUAL_SILENCE_SECONDS = 10;

/** What the user says of the streams, beyond their protocol. */
export interface StreamRules {
  grpcMethod?: string;
  /** The name or the data of the event with which a finite SSE stream ends. */
  lastEvent?: string;
  /** An SSE stream goes on after `Last-Event-ID`, with ids that count up by one. */
  resumes?: boolean;
  silenceSeconds?: number;
  /** A job that was begun twice and finished once is no loss. */
  allowRestarts?: boolean;
  /** How long the client may take after SIGTERM. */
  clientTimeoutSeconds?: number;
}

/** All that a client needs to know to talk to the pods. */
export interface Dialect extends StreamRules {
  protocol?: ProbeProtocol;
  /** The pods' certificate must be for `servername`, and from `ca` or a public authority, unless it is `insecure`. */
  tls?: { servername?: string; ca?: string; insecure?: boolean };
  /** The gRPC method answers with a stream. */
  isStreaming?: boolean;
}

/** Whether each connection carries one stream that lasts, and not requests that end by themselves. */
export const isLasting = ({
  protocol,
  isStreaming,
}: { protocol?: ProtocolName; isStreaming?: boolean } = {}): boolean =>
  protocol === "websocket" || protocol === "sse" || isStreaming === true;
