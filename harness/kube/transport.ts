/** One request to the API server, tried once. */
import type { IncomingMessage } from "node:http";
import { Agent, request, type RequestOptions } from "node:https";
import { text } from "node:stream/consumers";
import { ApiException, type KubeConfig } from "@kubernetes/client-node";
import { messageOf } from "../basics/errors.js";
import { VERSION } from "../basics/package-files.js";
import { ApiUnreachable } from "./api-errors.js";

/** The API server takes this name from the user agent, and lists it as the manager of what we write. */
export const MANAGER = "drainlab";

export interface ApiCall {
  method: string;
  path: string;
  body?: string;
  contentType?: string;
  signal?: AbortSignal;
}

// These faults may pass. Others, such as a certificate that is not trusted, are not retried.
const NETWORK_FAULT =
  /^(ECONN(REFUSED|RESET|ABORTED)|EPIPE|ETIMEDOUT|E(HOST|NET)(UNREACH|DOWN)|EADDRNOTAVAIL|ENOTFOUND|EAI_AGAIN)$/;
const BEFORE_SENDING = ["connect", "getaddrinfo"];

// The library makes an agent for each call, and so a TLS handshake, which costs both sides more than the call does.
// An agent keeps the connections of different credentials apart. No server or balancer closes one this soon.
const KEEPS_CONNECTIONS = new Agent({ keepAlive: true, timeout: 2000 });

function unreachable(error: NodeJS.ErrnoException): ApiUnreachable {
  if (error instanceof ApiUnreachable) return error;
  // Node wraps one error for each address of the host, and gives the wrapper no message.
  if (error instanceof AggregateError) return unreachable(error.errors[0] as Error);
  if (!NETWORK_FAULT.test(error.code ?? "")) return new ApiUnreachable(error.message);
  return new ApiUnreachable(error.message, BEFORE_SENDING.includes(error.syscall ?? "") ? "unsent" : "unsure");
}

export function readBody(response: IncomingMessage): Promise<string> {
  return text(response).catch((error: unknown) => {
    throw new ApiUnreachable(`its answer was cut: ${messageOf(error)}`, "unsure");
  });
}

/** Returns once the headers of a success have come. Any other status is an `ApiException`. */
export async function sendOnce(config: KubeConfig, call: ApiCall, silenceSeconds: number): Promise<IncomingMessage> {
  const { method, path, body, signal, contentType = "application/json" } = call;
  const headers = {
    "user-agent": `${MANAGER}/${VERSION}`,
    "content-type": contentType,
    // Node gives a DELETE no length, and the server would ignore its options.
    "content-length": Buffer.byteLength(body ?? ""),
  };
  const options: RequestOptions = { method, signal, headers };
  // A credential plugin can fail at any time.
  await config.applyToHTTPSOptions(options).catch((error: unknown) => {
    throw new ApiUnreachable(`could not get credentials: ${messageOf(error).trim()}`);
  });
  if (!config.getCurrentCluster()?.proxyUrl) options.agent = KEEPS_CONNECTIONS;
  const silenceMs = silenceSeconds * 1000;
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const sent = request(`${config.getCurrentCluster()?.server}${path}`, { ...options, timeout: silenceMs }, resolve);
    const onSilence = (): void => {
      const error = new ApiUnreachable(`no answer came for ${silenceSeconds} s`, "unsure");
      reject(error);
      sent.destroy(error);
    };
    // The socket's own timeout covers the body. While it is connecting, that timeout comes twice as late, or never.
    const timer = setTimeout(onSilence, silenceMs);
    sent.on("timeout", onSilence);
    for (const event of ["response", "error"]) sent.on(event, () => clearTimeout(timer));
    sent.on("error", (error) => reject(unreachable(error)));
    sent.end(body);
  });
  const status = response.statusCode ?? 0;
  if (status < 300) return response;
  throw new ApiException(status, path, await readBody(response), response.headers as Record<string, string>);
}
