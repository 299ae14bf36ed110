/** Calls to the API server that ride out a short outage. No request of the measured traffic goes this way. */
import type { IncomingMessage } from "node:http";
import { ApiException, type KubeConfig, type KubernetesObject, type V1DeleteOptions } from "@kubernetes/client-node";
import { NEVER, sleep } from "../wait.js";
import { describeApiError, hasStatus, ignoreMissing } from "./api-errors.js";
import { noteOutage, pauseMs, setbackOf, type Outages } from "./outage.js";
import { MANAGER, readBody, sendOnce, type ApiCall } from "./transport.js";

export interface Patience {
  /** For how long after its first failure a call is tried again. */
  retrySeconds: number;
  /** After how much silence one try has failed. */
  silenceSeconds: number;
  /** Ends the waiting. A try that is under way goes on. */
  signal?: AbortSignal;
  note?: (message: string) => void;
}

export interface Connection {
  config: KubeConfig;
  patience: Patience;
  outages: Outages;
}

export interface Answer {
  status: number;
  contentType: string;
  text: string;
  /** The server's time. */
  date?: string;
}

type Sent = KubernetesObject & V1DeleteOptions & { deleteOptions?: V1DeleteOptions };

const sentBy = ({ body }: ApiCall): Sent => JSON.parse(body || "{}") as Sent;
const placeOf = ({ path }: ApiCall): string => path.replace(/\?.*/, "");

/** Whether carrying it out twice does no more than once. */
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
  { patience, outages }: Connection,
  call: ApiCall,
  attempt: (mayBeDone: boolean) => Promise<T>,
): Promise<T> {
  let [deadlineMs, mayBeDone] = [Infinity, false];
  for (let failures = 1; ; failures++) {
    const startMs = Date.now();
    try {
      return await attempt(mayBeDone);
    } catch (error) {
      const setback = call.signal?.aborted ? undefined : setbackOf(error, outages);
      if (!setback) throw error;
      // A log comes from a node, which may be off while the API server is well.
      if (setback === "unsure" && /\/(log|proxy)\b/.test(placeOf(call))) throw error;
      if (setback !== "busy" && noteOutage(outages, startMs))
        patience.note?.(`The API server is away: ${describeApiError(error)}`);
      mayBeDone ||= setback === "unsure";
      deadlineMs = Math.min(deadlineMs, performance.now() + patience.retrySeconds * 1000);
      const pause = pauseMs(error, failures);
      if ((mayBeDone && !isRepeatable(call)) || performance.now() + pause > deadlineMs) throw error;
      await sleep(pause, AbortSignal.any([call.signal ?? NEVER, patience.signal ?? NEVER])).catch(() => {
        throw error;
      });
    }
  }
}

/** Returns once the headers have come. The body is the caller's to read, and may yet be cut. */
export function openCall(connection: Connection, call: ApiCall): Promise<IncomingMessage> {
  const { config, patience } = connection;
  // Whoever keeps a watch has to know that it was blind, and opens it again.
  const isWatch = /[?&]watch=/.test(call.path);
  const trying = isWatch ? { ...connection, patience: { ...patience, retrySeconds: 0 } } : connection;
  return keepTrying(trying, call, () => sendOnce(config, call, patience.silenceSeconds));
}

/** Returns the whole answer. A write whose first answer was lost ends as if that had come. */
export function makeCall(connection: Connection, call: ApiCall): Promise<Answer> {
  async function ask(what: ApiCall): Promise<Answer> {
    const response = await sendOnce(connection.config, what, connection.patience.silenceSeconds);
    const { statusCode: status = 0, headers } = response;
    const { date, "content-type": contentType = "application/json" } = headers;
    return { status, contentType, date, text: await readBody(response) };
  }

  /** The object that an earlier try created. One of that name which was there before is not it. */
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
      if (setbackOf(error, connection.outages)) throw error;
      const done = { status: 200, contentType: "application/json", text: "{}" };
      if (call.method === "DELETE" && (hasStatus(error, 404) || hasStatus(error, 409))) return done;
      if (call.method !== "POST" || !(error instanceof ApiException)) throw error;
      // Not only after a 409: a quota that the first one has filled refuses the second sooner.
      const created = await findCreated().catch((second: unknown) => {
        if (!hasStatus(second, 403) || setbackOf(second, connection.outages)) throw second;
        // A role may create what it may not read, such as a Secret. That is only ever in a namespace of our own.
        return hasStatus(error, 409) ? { ...done, text: call.body ?? "{}" } : undefined;
      });
      if (created) return created;
      throw error;
    }
  }

  return keepTrying(connection, call, (mayBeDone) => (mayBeDone ? askAgain() : ask(call)));
}
