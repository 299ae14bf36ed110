import type { Dispatcher } from "undici";
import type { Unframed } from "../../../../record/entries.js";
import { SOME_POD, type Ending, type Outcome, type Request, type Work } from "../client.js";

// Both are longer than nginx's own limits, so that the paths through nginx report its 504.
const TIMEOUT_MS = 20_000;
const SLOW_TIMEOUT_MS = 160_000;

const LONGEST_QUICK_MS = 5000;

/** Whether nginx is to use its longer timeout. */
export const isSlow = ({ workMs, user }: Work): boolean => (user ? Boolean(user.slow) : workMs > LONGEST_QUICK_MS);

export const timeoutMsOf = ({ workMs, user }: Work): number => (user?.slow ? SLOW_TIMEOUT_MS : workMs + TIMEOUT_MS);

export const requestLineOf = ({ workMs, user }: Work): { method: string; path: string } =>
  user ? { method: user.method, path: user.path } : { method: "POST", path: `/work?ms=${workMs}` };

const ERROR_NAMES: Record<string, string> = {
  UND_ERR_SOCKET: "CLOSED",
  UND_ERR_CONNECT_TIMEOUT: "TIMEOUT",
  UND_ERR_HEADERS_TIMEOUT: "TIMEOUT",
  ETIMEDOUT: "TIMEOUT",
};

export const isOk = (status: number, ok: number[] | undefined): boolean =>
  ok ? ok.includes(status) : status >= 200 && status < 300;

/** Whether only a close ends the answer. nginx frames every answer, and marks those that the pod did not. */
function lacksLength(method: string, status: number, headers: Record<string, unknown>): boolean {
  if (method === "HEAD" || status === 204 || status === 304) return false;
  return headers["x-unframed"] === "1" || !(headers["content-length"] ?? headers["transfer-encoding"]);
}

/** Sends one request, once. Only the whole of an answer with a good status is a success. */
export function send(
  dispatcher: Dispatcher,
  request: Request,
  options: { headers?: Record<string, string>; close?: boolean } = {},
): Promise<Outcome> {
  const { id, user, body, gatewayHost } = request;
  const { method, path } = requestLineOf(request);
  const added = gatewayHost ? { host: gatewayHost } : options.headers;
  return new Promise((resolve) => {
    let status = 0;
    let pod: string | undefined;
    let location: string | undefined;
    let kept: Outcome["headers"];
    let unframed: Unframed | undefined;
    const unlessBadStatus = (ending: Ending): Ending =>
      isOk(status, user?.ok) ? ending : { kind: "bad-status", status: String(status) };
    dispatcher.dispatch(
      {
        method,
        path,
        // In Node 20, an object that begins with a spread and then gains fields gets a new hidden class every time.
        headers: Object.assign({}, user?.headers, { "x-request-id": id }, added),
        body,
        reset: options.close,
        headersTimeout: timeoutMsOf(request),
        bodyTimeout: user?.slow ? SLOW_TIMEOUT_MS : TIMEOUT_MS,
      },
      {
        onRequestStart: () => undefined,
        onResponseStart(_, statusCode, headers) {
          if (statusCode < 200) return;
          status = statusCode;
          pod = user ? SOME_POD : headers["x-pod"]?.toString();
          location = headers.location?.toString();
          if (request.keepsHeaders) kept = headers;
          if (user && ((gatewayHost && user.isUnframed) || lacksLength(method, status, headers)))
            unframed = { request: user.index ?? 0, bytes: 0 };
        },
        onResponseData: (_, chunk) => void (unframed && (unframed.bytes += chunk.length)),
        onResponseEnd: () => resolve({ pod, location, headers: kept, unframed, ...unlessBadStatus({ kind: "ok" }) }),
        onResponseError(_, { code, name }: Error & { code?: string }) {
          if (status) resolve({ pod, ...unlessBadStatus({ kind: "broken", code: "TRUNCATED" }) });
          else resolve({ kind: "broken", code: ERROR_NAMES[code ?? ""] ?? code ?? name });
        },
      },
    );
  });
}
