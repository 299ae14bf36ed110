import type { Dispatcher } from "undici";
import type { Unframed } from "../../../record/entries.js";
import type { UserRequest } from "../../messages.js";

export interface Request {
  id: string;
  workMs: number;
  body: Buffer | undefined;
  /** Left out, it asks a sample app for that much work. */
  user?: Omit<UserRequest, "workMs">;
}

export interface Answer {
  error?: string;
  pod?: string;
  localPort?: number;
  failedPort?: number;
  /** Where a redirect leads. */
  location?: string;
  unframed?: Unframed;
}

/** The user's pods do not say which of them has answered. */
export const SOME_POD = "any";

// Both are beyond nginx's own limits, so that its 504 is what the paths through it report.
const TIMEOUT_MS = 20_000;
const SLOW_TIMEOUT_MS = 160_000;

const LONGEST_QUICK_MS = 5000;

/** Whether nginx is to wait its longer time. */
export const isSlow = ({ workMs, user }: Pick<Request, "workMs" | "user">): boolean =>
  user ? Boolean(user.slow) : workMs > LONGEST_QUICK_MS;

export function timeoutMsOf({ workMs, user }: Pick<Request, "workMs" | "user">): number {
  return user?.slow ? SLOW_TIMEOUT_MS : workMs + TIMEOUT_MS;
}

export const lineOf = ({ workMs, user }: Pick<Request, "workMs" | "user">): { method: string; path: string } =>
  user ? { method: user.method, path: user.path } : { method: "POST", path: `/work?ms=${workMs}` };

const ERROR_NAMES: Record<string, string> = {
  UND_ERR_SOCKET: "CLOSED",
  UND_ERR_CONNECT_TIMEOUT: "TIMEOUT",
  UND_ERR_HEADERS_TIMEOUT: "TIMEOUT",
  ETIMEDOUT: "TIMEOUT",
};

export const isOk = (status: number, ok: number[] | undefined): boolean =>
  ok ? ok.includes(status) : status >= 200 && status < 300;

/** Whether nothing but the close of its connection ends an answer. nginx frames every answer, and says how the pod did. */
function lacksLength(method: string, status: number, headers: Record<string, unknown>): boolean {
  if (method === "HEAD" || status === 204 || status === 304) return false;
  return headers["x-unframed"] === "1" || !(headers["content-length"] ?? headers["transfer-encoding"]);
}

/** Sends one request, once. Only the whole of an answer with a good status is a success. */
export function send(
  dispatcher: Dispatcher,
  request: Request,
  options: { headers?: Record<string, string>; close?: boolean } = {},
): Promise<Answer> {
  const { id, user, body } = request;
  const { method, path } = lineOf(request);
  return new Promise((resolve) => {
    let status = 0;
    let pod: string | undefined;
    let location: string | undefined;
    let unframed: Unframed | undefined;
    const statusError = (): string | undefined => (isOk(status, user?.ok) ? undefined : String(status));
    dispatcher.dispatch(
      {
        method,
        path,
        // In Node 20, an object that begins with a spread and then gains fields gets a new hidden class every time.
        headers: Object.assign({}, user?.headers, { "x-request-id": id }, options.headers),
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
          if (user && lacksLength(method, status, headers)) unframed = { request: user.index ?? 0, bytes: 0 };
        },
        onResponseData: (_, chunk) => void (unframed && (unframed.bytes += chunk.length)),
        onResponseEnd: () => resolve({ error: statusError(), pod, location, unframed }),
        onResponseError(_, { code, name }: Error & { code?: string }) {
          const error = status ? (statusError() ?? "TRUNCATED") : (ERROR_NAMES[code ?? ""] ?? code ?? name);
          resolve({ error, pod });
        },
      },
    );
  });
}
