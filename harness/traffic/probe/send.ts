import type { Dispatcher } from "undici";

export interface Request {
  id: string;
  workMs: number;
  body: Buffer;
}

export interface Answer {
  error?: string;
  pod?: string;
  localPort?: number;
  failedPort?: number;
}

// On top of the time that the request asks for. Beyond nginx's own limits, so that its 504 is what the paths through it report.
const TIMEOUT_MS = 20_000;

const ERROR_NAMES: Record<string, string> = {
  UND_ERR_SOCKET: "CLOSED",
  UND_ERR_CONNECT_TIMEOUT: "TIMEOUT",
  UND_ERR_HEADERS_TIMEOUT: "TIMEOUT",
  ETIMEDOUT: "TIMEOUT",
};

/** Sends one POST, once. Only the whole of a 2xx answer is a success. */
export function send(
  dispatcher: Dispatcher,
  request: Request,
  options: { headers?: Record<string, string>; close?: boolean } = {},
): Promise<Answer> {
  return new Promise((resolve) => {
    let status = 0;
    let pod: string | undefined;
    const statusError = (): string | undefined => (status >= 200 && status < 300 ? undefined : String(status));
    dispatcher.dispatch(
      {
        method: "POST",
        path: `/work?ms=${request.workMs}`,
        headers: { "x-request-id": request.id, ...options.headers },
        body: request.body,
        reset: options.close,
        headersTimeout: request.workMs + TIMEOUT_MS,
        bodyTimeout: TIMEOUT_MS,
      },
      {
        onRequestStart: () => undefined,
        onResponseStart(_, statusCode, headers) {
          if (statusCode < 200) return;
          status = statusCode;
          pod = headers["x-pod"]?.toString();
        },
        onResponseData: () => undefined,
        onResponseEnd: () => resolve({ error: statusError(), pod }),
        onResponseError(_, { code, name }: Error & { code?: string }) {
          const error = status ? (statusError() ?? "TRUNCATED") : (ERROR_NAMES[code ?? ""] ?? code ?? name);
          resolve({ error, pod });
        },
      },
    );
  });
}
