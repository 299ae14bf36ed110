import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { EnvHttpProxyAgent, fetch } from "undici";
import { EnvironmentError, messageOf } from "../../basics/errors.js";

export interface DownloadLimits {
  maxBytes: number;
  timeoutMs: number;
}

const SILENCE_TIMEOUT_MS = 60_000;

/** Streams `url` into `file` and returns its SHA-256. After a failure, removing the file is left to the caller. */
export async function download(
  url: string,
  file: string,
  limits: DownloadLimits,
  signal: AbortSignal,
): Promise<string> {
  const deadline = AbortSignal.timeout(limits.timeoutMs);
  const stop = AbortSignal.any([signal, deadline]);
  const hash = createHash("sha256");
  let dispatcher: EnvHttpProxyAgent | undefined;

  async function* measure(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
    let bytes = 0;
    for await (const chunk of chunks) {
      bytes += chunk.length;
      if (bytes > limits.maxBytes) throw new Error(`it is larger than ${limits.maxBytes} bytes`);
      hash.update(chunk);
      yield chunk;
    }
  }

  try {
    dispatcher = new EnvHttpProxyAgent({ headersTimeout: SILENCE_TIMEOUT_MS, bodyTimeout: SILENCE_TIMEOUT_MS });
    const response = await fetch(url, { dispatcher, signal: stop });
    if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
    await pipeline(response.body, measure, createWriteStream(file), { signal: stop });
    return hash.digest("hex");
  } catch (error) {
    signal.throwIfAborted();
    const why = deadline.aborted ? `it took longer than ${limits.timeoutMs / 1000} s` : rootCauseOf(error);
    throw new EnvironmentError(`Could not download ${url}: ${why}.`);
  } finally {
    await dispatcher?.destroy();
  }
}

// fetch itself says only "fetch failed" or "terminated".
function rootCauseOf(error: unknown): string {
  if (error instanceof AggregateError) return rootCauseOf(error.errors[0]);
  return error instanceof Error && error.cause instanceof Error ? rootCauseOf(error.cause) : messageOf(error);
}
