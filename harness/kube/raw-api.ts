/** Calls that bypass the typed client, which drops fields that it does not know and cannot follow a log. */
import type { IncomingMessage } from "node:http";
import { messageOf } from "../basics/errors.js";
import { ApiUnreachable, type Api } from "./api.js";
import { makeCall, openCall } from "./retry.js";

interface RawOptions {
  method?: string;
  body?: string;
  signal: AbortSignal;
}

export function openResponse(api: Api, path: string, { signal }: { signal: AbortSignal }): Promise<IncomingMessage> {
  return openCall(api, { method: "GET", path, signal });
}

export async function requestJson<T>(api: Api, path: string, { method = "GET", body, signal }: RawOptions): Promise<T> {
  const contentType = method === "PATCH" ? "application/merge-patch+json" : undefined;
  const { text } = await makeCall(api, { method, path, body, signal, contentType });
  try {
    return JSON.parse(text) as T;
  } catch (error) {
    throw new ApiUnreachable(`its answer is not JSON: ${messageOf(error)}`);
  }
}
