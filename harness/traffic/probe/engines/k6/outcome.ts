import type { Ending } from "../../protocols/client.js";

const BY_CODE: Record<number, string> = {
  1050: "TIMEOUT",
  1201: "EPIPE",
  1211: "TIMEOUT",
  1212: "ECONNREFUSED",
  1220: "ECONNRESET",
};

const BY_TEXT: [RegExp, string][] = [
  [/unexpected EOF/, "TRUNCATED"],
  [/EOF|server closed idle connection|use of closed network connection/, "CLOSED"],
  [/connection reset/, "ECONNRESET"],
  [/broken pipe/, "EPIPE"],
  [/no route to host/, "EHOSTUNREACH"],
  [/network is unreachable/, "ENETUNREACH"],
  [/too many open files/, "EMFILE"],
  [/cannot assign requested address/, "EADDRNOTAVAIL"],
];

/** Names a failure as the HTTP/1.1 client does, but a body that a reset cuts is `ECONNRESET`, since k6 cannot tell. */
export function endingOf(status: number, isOk: boolean, code: number, error: string): Ending {
  if (status !== 0) return isOk ? { kind: "ok" } : { kind: "bad-status", status: String(status) };
  const name = BY_CODE[code] ?? BY_TEXT.find(([pattern]) => pattern.test(error))?.[1];
  return { kind: "broken", code: name ?? `K6_${code}` };
}

/** Go's client silently sends these again when a connection that it has reused breaks. */
export function isReplayed(method: string, headers: Record<string, string> = {}): boolean {
  return /^(GET|HEAD|OPTIONS|TRACE)$/.test(method) || "idempotency-key" in headers || "x-idempotency-key" in headers;
}
