/** For what the typed client gets wrong: it drops fields that it does not know, and cannot follow a log. */
import type { IncomingMessage } from "node:http";
import { messageOf } from "../errors.js";
import { ApiUnreachable, type Api } from "./api.js";
import { makeCall, openCall } from "./retry.js";
import type { ApiCall } from "./transport.js";

interface RawOptions {
  method?: string;
  body?: string;
  signal: AbortSignal;
}

function callOf(path: string, { method = "GET", body, signal }: RawOptions): ApiCall {
  return { method, path, body, signal, contentType: method === "PATCH" ? "application/merge-patch+json" : undefined };
}

export function openResponse(api: Api, path: string, options: RawOptions): Promise<IncomingMessage> {
  return openCall(api, callOf(path, options));
}

export async function requestJson<T>(api: Api, path: string, options: RawOptions): Promise<T> {
  const { text } = await makeCall(api, callOf(path, options));
  try {
    return JSON.parse(text) as T;
  } catch (error) {
    throw new ApiUnreachable(`its answer is not JSON: ${messageOf(error)}`);
  }
}
