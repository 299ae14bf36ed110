import { createInterface } from "node:readline";
import { ApiException, type KubernetesObject } from "@kubernetes/client-node";
import type { Api } from "../api.js";
import { openResponse } from "../raw-api.js";

// A connection that stays open for this long past its requested end counts as dead.
const OVERRUN_SECONDS = 5;
// No watch is asked to be as short as this.
const TOO_SHORT_MS = 500;

/** The connection may have been dead ever since its last message. */
export class WentSilent extends Error {}

interface StreamRequest<T> {
  path: string;
  labelSelector: string;
  resourceVersion: string;
  seconds: number;
  onOpen?(): void;
  onEvent(type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK", object: T): void;
}

/**
 * One connection of a watch. It resolves only if the server ends it, which it is asked to do after `seconds`: nothing
 * else tells a quiet connection from a dead one. The library's `Watch` has no such deadline, and hides why it ended.
 */
export async function streamChanges<T extends KubernetesObject>(
  api: Api,
  request: StreamRequest<T>,
  outer: AbortSignal,
): Promise<void> {
  const { path, labelSelector, resourceVersion, seconds } = request;
  const query = { watch: "true", allowWatchBookmarks: "true", labelSelector, resourceVersion };
  const url = `${path}?${new URLSearchParams({ ...query, timeoutSeconds: String(seconds) }).toString()}`;
  const closed = new AbortController();
  const close = (): void => closed.abort(outer.reason);
  let silence = "the API server did not answer";
  const giveUp = (): void => closed.abort(new WentSilent(silence));
  const deadline = setTimeout(giveUp, (seconds + OVERRUN_SECONDS) * 1000);
  outer.addEventListener("abort", close);
  try {
    outer.throwIfAborted();
    const askedAtMs = performance.now();
    const response = await openResponse(api, url, { signal: closed.signal });
    silence = "its connection went silent";
    deadline.refresh();
    request.onOpen?.();
    const lines = createInterface({ input: response });
    // Closing the connection after the loop raises an error, which would otherwise have no listener.
    lines.on("error", () => undefined);
    for await (const line of lines) {
      const { type, object } = JSON.parse(line) as { type: "ADDED" | "ERROR"; object: T & { code?: number } };
      if (type === "ERROR") throw new ApiException(object.code ?? 500, path, JSON.stringify(object), {});
      request.onEvent(type, object);
    }
    if (!response.complete) throw new Error("its connection was cut");
    if (performance.now() - askedAtMs < TOO_SHORT_MS) throw new Error("the server ended it at once");
  } catch (error) {
    closed.signal.throwIfAborted();
    closed.abort();
    throw (error as Error).message === "aborted" ? new Error("its connection was cut") : error;
  } finally {
    clearTimeout(deadline);
    outer.removeEventListener("abort", close);
  }
}
