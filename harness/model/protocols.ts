/** The protocols that a stream can speak. Each has a client in `traffic/probe/protocols`. */
export const PROTOCOLS = {
  http1: { label: "HTTP/1.1", isStatus: (error) => /^\d+$/.test(error) },
} as const satisfies Record<string, Protocol>;

export interface Protocol {
  label: string;
  /** Whether a recorded error is an answer's status, such as `502`, and not a broken connection's code. */
  isStatus(error: string): boolean;
}

export type ProtocolName = keyof typeof PROTOCOLS;

export const protocolNameOf = (stream: { protocol?: ProtocolName } | undefined): ProtocolName =>
  stream?.protocol ?? "http1";

export const protocolOf = (stream: { protocol?: ProtocolName } | undefined): Protocol =>
  PROTOCOLS[protocolNameOf(stream)];
