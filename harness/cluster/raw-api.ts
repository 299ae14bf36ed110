import type { IncomingMessage } from "node:http";
import { request, type RequestOptions } from "node:https";
import { json, text } from "node:stream/consumers";
import { ApiException } from "@kubernetes/client-node";
import { messageOf } from "../errors.js";
import { ApiUnreachable, CALL_TIMEOUT_MS, type Api } from "./api.js";

interface RawOptions {
  method?: string;
  body?: string;
  signal: AbortSignal;
}

/** For what the typed client gets wrong: it drops fields that it does not know, and never notices that a log was cut. */
export async function openResponse(api: Api, path: string, options: RawOptions): Promise<IncomingMessage> {
  const { method, body, signal } = options;
  const headers = {
    "content-type": method === "PATCH" ? "application/merge-patch+json" : "application/json",
    // Node gives a DELETE no length, and the server would ignore its options.
    "content-length": Buffer.byteLength(body ?? ""),
  };
  const requestOptions: RequestOptions = { method, signal, headers, timeout: CALL_TIMEOUT_MS };
  // A credential plugin can fail at any time.
  await api.config.applyToHTTPSOptions(requestOptions).catch((error: unknown) => {
    throw new ApiUnreachable(messageOf(error));
  });
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const sent = request(`${api.config.getCurrentCluster()?.server}${path}`, requestOptions, resolve);
    sent.on("timeout", () => sent.destroy(new Error(`no answer for ${CALL_TIMEOUT_MS / 1000} s`)));
    sent.on("error", (error) => reject(new ApiUnreachable(error.message)));
    sent.end(body);
  });
  const status = response.statusCode ?? 0;
  if (status >= 300) throw new ApiException(status, path, await text(response), {});
  return response;
}

export async function requestJson<T>(api: Api, path: string, options: RawOptions): Promise<T> {
  const response = await openResponse(api, path, options);
  return (await json(response).catch((error: Error) => {
    throw new ApiUnreachable(error.message);
  })) as T;
}
