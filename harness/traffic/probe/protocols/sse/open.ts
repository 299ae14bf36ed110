import { request as send, type IncomingMessage } from "node:http";
import { createParser } from "eventsource-parser";
import { LOSS, type Dialect } from "../../../../model/protocols.js";
import { headersOf, podOf, type Opener, type Request } from "../client.js";
import { openerOf, type Life } from "../lasting.js";

// An event that comes this soon after the answer's head was waiting for the client.
const AT_ONCE_MS = 1000;

/** Where an event stands after the last that the client had. An event with no id keeps that of the one before it. */
function placeOf(id: string | undefined, lastId: string | undefined): "next" | "same" | "repeat" | "gap" | "no-id" {
  if (id === undefined) return lastId === undefined ? "no-id" : "same";
  if (!/^\d{1,30}$/.test(id)) return "no-id";
  const step = lastId === undefined ? 1n : BigInt(id) - BigInt(lastId);
  return step === 1n ? "next" : step > 1n ? "gap" : "repeat";
}

/** Follows the events of an answer to its end. */
function read(response: IncomingMessage, life: Life, { lastEvent, resumes }: Dialect): void {
  const { memory } = life;
  const headMs = performance.now();
  let isResuming = resumes && memory.lastEventId !== undefined;
  let [repeats, hasEnded, isOver, lastMs] = [0, false, false, headMs];

  function broken(code: string): void {
    isOver = true;
    life.end({ kind: "broken", code });
  }

  /** Returns whether the event is the next one. */
  function follows(id: string | undefined): boolean {
    const place = placeOf(id, memory.lastEventId);
    // After a gap the next stream begins anew, or every later one would have a gap too.
    if (place === "gap") memory.lastEventId = undefined;
    if (place === "gap" || place === "no-id") broken(place === "gap" ? LOSS.idGap : LOSS.noId);
    if (place === "repeat") repeats++;
    if (place !== "next") return false;
    if (isResuming) life.onResumed?.(repeats, performance.now() - headMs < AT_ONCE_MS);
    isResuming = false;
    return true;
  }

  const parser = createParser({
    onEvent({ id, event, data }) {
      if (isOver) return;
      // Only an event that the server left unfinished is completed after the end.
      if (hasEnded) return broken("TRUNCATED");
      if (lastEvent !== undefined && (event === lastEvent || data === lastEvent)) {
        if (resumes) follows(id);
        [memory.lastEventId, isOver] = [undefined, true];
        return life.end({ kind: "ok" });
      }
      if (resumes && !follows(id)) return;
      if (id !== undefined) memory.lastEventId = id;
      memory.eventGapMs = Math.max(memory.eventGapMs ?? 0, performance.now() - lastMs);
      lastMs = performance.now();
    },
  });

  response.setEncoding("utf8").on("data", (text: string) => {
    life.beat();
    parser.feed(text);
  });
  response.on("error", () => broken(life.line.failure() === "TIMEOUT" ? "TIMEOUT" : "TRUNCATED"));
  response.on("end", () => {
    hasEnded = true;
    parser.feed("\n\n");
    // A stream that resumes can bring its last event on the next connection.
    if (lastEvent !== undefined && !resumes) broken(LOSS.noLastEvent);
    else life.end({ kind: "ok", notLost: "END" });
  });
}

function speak(life: Life, request: Request, dialect: Dialect): () => void {
  const { line, memory } = life;
  const { method = "GET", path = "/", body } = request.user ?? {};
  // A header holds bytes, and a browser sends the id as UTF-8.
  const lastId = Buffer.from(memory.lastEventId ?? "")
    .toString("latin1")
    .replace(/[^\t -~\x80-\xff]/g, "");
  const headers = { accept: "text/event-stream", ...headersOf(request), ...(lastId && { "last-event-id": lastId }) };
  // With `Connection: close`, a server may leave the answer without the framing that tells an end from a cut.
  const outgoing = send({
    method,
    path,
    headers: { ...headers, connection: "keep-alive" },
    createConnection: () => line.socket,
  });
  outgoing.on("error", ({ code = "" }: NodeJS.ErrnoException) =>
    life.end({ kind: "broken", code: code.startsWith("HPE_") ? code : line.failure() }),
  );
  outgoing.on("response", (response) => {
    const { statusCode, headers } = response.on("error", () => undefined);
    life.accept(podOf(request, headers));
    if (statusCode !== 200)
      return life.end({ kind: "bad-status", status: String(statusCode), location: headers.location });
    if (!/^text\/event-stream/i.test(headers["content-type"] ?? ""))
      return life.end({ kind: "bad-status", status: LOSS.wrongType });
    read(response, life, dialect);
    life.beat();
  });
  outgoing.end(body);
  return () => void outgoing.destroy();
}

export const sseOpener = (dialect: Dialect): Opener =>
  openerOf(dialect, "http/1.1", (life, request) => speak(life, request, dialect));
