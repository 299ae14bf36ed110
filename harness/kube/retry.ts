/** Retries calls to the API server through a short outage. No request of the measured traffic goes this way. */
import type { IncomingMessage } from "node:http";
import { ApiException, type KubeConfig, type KubernetesObject, type V1DeleteOptions } from "@kubernetes/client-node";
import { NEVER, sleep } from "../basics/wait.js";
import { describeApiError, hasStatus, ignoreMissing } from "./api-errors.js";
import { noteOutage, pauseMs, transientKindOf, type Outage } from "./outage.js";
import { MANAGER, readBody, sendOnce, type ApiCall } from "./transport.js";

export interface RetryPolicy {
  /** For how long after its first failure a call is tried again. */
  retrySeconds: number;
  /** A try fails after this much silence. */
  silenceSeconds: number;
  /** Ends the retries. A try that is under way goes on. */
  signal?: AbortSignal;
  note?: (message: string) => void;
}

export interface Connection {
  config: KubeConfig;
  retryPolicy: RetryPolicy;
  /** All clients of one cluster share this list. The latest outage comes last. */
  outages: Outage[];
}

interface Answer {
  status: number;
  contentType: string;
  text: string;
  /** The server's time. */
  date?: string;
}

type Sent = KubernetesObject & V1DeleteOptions & { deleteOptions?: V1DeleteOptions };

const sentBy = ({ body }: ApiCall): Sent => JSON.parse(body || "{}") as Sent;
const placeOf = ({ path }: ApiCall): string => path.replace(/\?.*/, "");

/** Whether carrying the call out twice has the same effect as once. */
function isRepeatable(call: ApiCall): boolean {
  const place = placeOf(call);
  switch (call.method) {
    case "POST":
      if (place.endsWith("/eviction")) return sentBy(call).deleteOptions?.preconditions?.uid !== undefined;
      return place.endsWith("accessreviews") || sentBy(call).metadata?.name !== undefined;
    case "DELETE":
      // A StatefulSet's next pod has the same name.
      return !/\/pods\/[^/]+$/.test(place) || sentBy(call).preconditions?.uid !== undefined;
    case "PATCH":
      return !call.contentType?.includes("json-patch");
    default:
      return true;
  }
}

async function keepTrying<T>(
  { retryPolicy, outages }: Connection,
  call: ApiCall,
  attempt: (mayBeDone: boolean) => Promise<T>,
): Promise<T> {
  let [deadlineMs, mayBeDone] = [Infinity, false];
  for (let failures = 1; ; failures++) {
    const startMs = Date.now();
    try {
      return await attempt(mayBeDone);
    } catch (error) {
      const kind = call.signal?.aborted ? undefined : transientKindOf(error, outages);
      if (!kind) throw error;
      // A log comes from a node, which may be off while the API server works.
      if (kind === "unsure" && /\/(log|proxy)\b/.test(placeOf(call))) throw error;
      if (kind !== "busy" && noteOutage(outages, startMs))
        retryPolicy.note?.(`The API server is away: ${describeApiError(error)}`);
      mayBeDone ||= kind === "unsure";
      deadlineMs = Math.min(deadlineMs, performance.now() + retryPolicy.retrySeconds * 1000);
      const pause = pauseMs(error, failures);
      if ((mayBeDone && !isRepeatable(call)) || performance.now() + pause > deadlineMs) throw error;
      await sleep(pause, AbortSignal.any([call.signal ?? NEVER, retryPolicy.signal ?? NEVER])).catch(() => {
        throw error;
      });
    }
  }
}

/** Returns once the headers have come. The caller reads the body, which may still be cut off. */
export function openCall(connection: Connection, call: ApiCall): Promise<IncomingMessage> {
  const { config, retryPolicy } = connection;
  // A watch is not retried here. Its caller has to know of the interruption, and opens it again.
  const isWatch = /[?&]watch=/.test(call.path);
  const trying = isWatch ? { ...connection, retryPolicy: { ...retryPolicy, retrySeconds: 0 } } : connection;
  return keepTrying(trying, call, () => sendOnce(config, call, retryPolicy.silenceSeconds));
}

/** Returns the whole answer. If a write succeeded but its answer was lost, the retry still counts as a success. */
export function makeCall(connection: Connection, call: ApiCall): Promise<Answer> {
  async function ask(what: ApiCall): Promise<Answer> {
    const response = await sendOnce(connection.config, what, connection.retryPolicy.silenceSeconds);
    const { statusCode: status = 0, headers } = response;
    const { date, "content-type": contentType = "application/json" } = headers;
    return { status, contentType, date, text: await readBody(response) };
  }

  /** Finds the object that an earlier try created. Somebody else's object of that name does not count. */
  async function findCreated(): Promise<Answer | undefined> {
    const { name, labels = {} } = sentBy(call).metadata ?? {};
    if (name === undefined || placeOf(call).endsWith("/eviction")) return undefined;
    const path = `${placeOf(call)}/${encodeURIComponent(name)}`;
    const found = await ask({ method: "GET", path, signal: call.signal }).catch(ignoreMissing);
    if (!found) return undefined;
    const { metadata } = JSON.parse(found.text) as KubernetesObject;
    const isOurs =
      metadata?.managedFields?.some(({ manager }) => manager === MANAGER) &&
      Object.entries(labels).every(([key, value]) => metadata.labels?.[key] === value);
    return isOurs ? found : undefined;
  }

  async function askAgain(): Promise<Answer> {
    try {
      return await ask(call);
    } catch (error) {
      if (transientKindOf(error, connection.outages)) throw error;
      const done = { status: 200, contentType: "application/json", text: "{}" };
      if (call.method === "DELETE" && (hasStatus(error, 404) || hasStatus(error, 409))) return done;
      if (call.method !== "POST" || !(error instanceof ApiException)) throw error;
      // This is checked after any refusal, since a quota that the first try filled refuses the second before a 409.
      const created = await findCreated().catch((second: unknown) => {
        if (!hasStatus(second, 403) || transientKindOf(second, connection.outages)) throw second;
        // A role may create what it may not read, such as a Secret. We create those only in our own namespaces.
        return hasStatus(error, 409) ? { ...done, text: call.body ?? "{}" } : undefined;
      });
      if (created) return created;
      throw error;
    }
  }

  return keepTrying(connection, call, (mayBeDone) => (mayBeDone ? askAgain() : ask(call)));
}
