/** An HTTP/2 connection, and how each of its streams ends. */
import { connect, constants, type IncomingHttpHeaders, type OutgoingHttpHeaders } from "node:http2";
import { Duplex } from "node:stream";
import type { Ending } from "../client.js";
import type { Line } from "../line.js";
import { createFrameScanner, type StreamEnd } from "./frames.js";

/** By their code. */
const ERRORS = [
  ...["NO_ERROR", "PROTOCOL_ERROR", "INTERNAL_ERROR", "FLOW_CONTROL_ERROR", "SETTINGS_TIMEOUT", "STREAM_CLOSED"],
  ...["FRAME_SIZE_ERROR", "REFUSED_STREAM", "CANCEL", "COMPRESSION_ERROR", "CONNECT_ERROR", "ENHANCE_YOUR_CALM"],
  ...["INADEQUATE_SECURITY", "HTTP_1_1_REQUIRED"],
];

export const NOT_HTTP_2 = "NOT_HTTP_2";
const REFUSED: Ending = { kind: "turned-away", notLost: "REFUSED_STREAM" };

export interface Exchange {
  headers: OutgoingHttpHeaders;
  body: Buffer | undefined;
  /** Called with the head, and again with any trailers. */
  onHeaders(this: void, headers: IncomingHttpHeaders): void;
  onData?(this: void, chunk: Buffer): void;
}

export interface Call {
  /** It is `ok` if the server sent its whole answer, whatever that says. */
  ended: Promise<Ending>;
  /** Lets a held call go on. */
  complete(): void;
  cancel(): void;
}

export interface Session {
  line: Line;
  call(exchange: Exchange): Call;
  /** After a GOAWAY or a close, a client takes a new connection. */
  isSpent(): boolean;
  close(): void;
}

/** With `isHeld`, a call's last byte is kept back, and so is the room for the body of its answer. */
export function openSession(line: Line, { isHeld = false } = {}): Session {
  const { socket } = line;
  const ends = new Map<number, StreamEnd>();
  const scan = createFrameScanner((stream, how) => ends.has(stream) || ends.set(stream, how));
  const wire = new Duplex({
    read: () => undefined,
    write(chunk: Buffer, _, done) {
      // A write after the server's end would fail, and take with it what has not been read yet.
      if (socket.writable) socket.write(chunk);
      done();
    },
    destroy(error, done) {
      socket.destroySoon();
      done(error);
    },
  });
  socket.on("data", scan).on("data", (piece: Buffer) => wire.push(piece));
  socket.once("close", () => setImmediate(() => wire.destroy()));

  const settings = isHeld ? { initialWindowSize: 0 } : {};
  const session = connect("http://pod", { createConnection: () => wire, settings });
  let goaway: { code: number; lastStream: number } | undefined;
  let isGarbled = false;
  // grpc-go first sends one with the highest id, so the latest counts.
  session.on("goaway", (code: number, lastStream: number) => (goaway = { code, lastStream }));
  session.on("error", ({ code }: NodeJS.ErrnoException) => (isGarbled ||= code === "ERR_HTTP2_ERROR"));
  const isSpent = (): boolean => goaway !== undefined || session.closed || session.destroyed || !socket.writable;

  function endingOf(id: number, rstCode: number, hasHead: boolean): Ending {
    const end = ends.get(id);
    ends.delete(id);
    if (end === "ended" && hasHead) return { kind: "ok" };
    const isRefused = end === "reset" && rstCode === constants.NGHTTP2_REFUSED_STREAM;
    if (goaway && !hasHead && (isRefused || id > goaway.lastStream)) return REFUSED;
    if (end === "reset") return { kind: "broken", code: `RST_${ERRORS[rstCode] ?? rstCode}` };
    if (goaway?.code) return { kind: "broken", code: `GOAWAY_${ERRORS[goaway.code] ?? goaway.code}` };
    const failure = isGarbled ? NOT_HTTP_2 : line.failure();
    return { kind: "broken", code: hasHead && failure !== "TIMEOUT" ? "TRUNCATED" : failure };
  }

  function call({ headers, body, onHeaders, onData }: Exchange): Call {
    const scheme = "encrypted" in socket ? "https" : "http";
    const stream = session.request({ ":scheme": scheme, ...headers }, { endStream: !body?.length });
    const sent = isHeld ? -1 : body?.length;
    let [id, hasHead] = [stream.id, false];
    stream.once("ready", () => (id = stream.id));
    stream.on("trailers", onHeaders).on("error", () => undefined);
    stream.on("response", (head) => {
      hasHead = true;
      onHeaders(head);
      // Node would report data that came with the head before that.
      stream.on("data", (chunk: Buffer) => onData?.(chunk));
    });
    if (body?.length) stream[isHeld ? "write" : "end"](body.subarray(0, sent));
    return {
      ended: new Promise((resolve) => stream.once("close", () => resolve(endingOf(id ?? 0, stream.rstCode, hasHead)))),
      complete() {
        if (session.destroyed || stream.destroyed) return;
        if (stream.writable) stream.end(body?.subarray(sent));
        session.settings({ initialWindowSize: constants.DEFAULT_SETTINGS_INITIAL_WINDOW_SIZE });
      },
      cancel: () => stream.close(constants.NGHTTP2_CANCEL),
    };
  }

  return { line, call, isSpent, close: () => session.destroy() };
}
