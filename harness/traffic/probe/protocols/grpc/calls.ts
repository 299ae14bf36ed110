/** gRPC on top of HTTP/2. Messages arrive here as bytes, and no answer is decoded. */
import { GRPC_STATUSES, LOSS, SAMPLE_METHODS, type Dialect } from "../../../../model/protocols.js";
import { podOf, type Ending, type Opener, type RequestClient } from "../client.js";
import { http2Client, http2HeadersOf, type Semantics } from "../http2/client.js";
import { openSession } from "../http2/session.js";
import { openerOf } from "../lasting.js";

/** A flag, and the message's length. */
const PREFIX_BYTES = 5;
// The most that a gRPC client takes by default.
const MOST_KEPT_BYTES = 4 * 2 ** 20;

function framed(message: Buffer): Buffer {
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(message.length, 1);
  return Buffer.concat([prefix, message]);
}

function semanticsOf({ grpcMethod = SAMPLE_METHODS[0], isStreaming }: Dialect): Semantics {
  return (request) => {
    const { user, workMs, body } = request;
    const headers = http2HeadersOf(request, "POST", user?.path ?? `/${grpcMethod}`);
    const keepsReply = request.id === "check" && !isStreaming;
    const chunks: Buffer[] = [];
    let [httpStatus, isGrpc, bytes] = [0, false, 0];
    let [code, pod]: (string | undefined)[] = [];

    function judge(ending: Ending): Ending {
      if (code !== undefined) {
        const status = GRPC_STATUSES[Number(code)] ?? "UNKNOWN";
        if (!(user?.ok ?? [0]).includes(Number(code))) return { kind: "bad-status", status };
        return isStreaming ? { kind: "ok", notLost: status } : { kind: "ok" };
      }
      if (httpStatus && httpStatus !== 200) return { kind: "bad-status", status: String(httpStatus) };
      if (httpStatus && !isGrpc) return { kind: "bad-status", status: LOSS.wrongType };
      return ending.kind === "ok" ? { kind: "broken", code: LOSS.noStatus } : ending;
    }

    return {
      headers: {
        ...headers,
        "content-type": "application/grpc",
        te: "trailers",
        ...(!user && { "x-work-ms": workMs }),
      },
      body: framed((user && body) ?? Buffer.alloc(0)),
      onHeaders(received) {
        // An immediate error has its status in the head, and no trailers.
        code = received["grpc-status"]?.toString();
        if (httpStatus) return;
        httpStatus = Number(received[":status"]);
        isGrpc = received["content-type"]?.startsWith("application/grpc") ?? false;
        pod = podOf(request, received);
      },
      onData: (chunk) => void (keepsReply && (bytes += chunk.length) <= MOST_KEPT_BYTES && chunks.push(chunk)),
      judge: (ending) => ({
        pod,
        reply: keepsReply ? Buffer.concat(chunks).subarray(PREFIX_BYTES) : undefined,
        ...judge(ending),
      }),
    };
  };
}

export const grpcClient = (dialect: Dialect): RequestClient => http2Client(dialect, semanticsOf(dialect));

/** No pings are sent, since grpc-go closes a connection that sends them more often than every five minutes. */
export function grpcOpener(dialect: Dialect): Opener {
  const semantics = semanticsOf(dialect);
  return openerOf(dialect, "h2", (life, request) => {
    const [session, exchange] = [openSession(life.line), semantics(request)];
    function onData(): void {
      // An error page has a body too.
      const { kind, pod } = exchange.judge({ kind: "ok" });
      life.accept(pod);
      if (kind !== "bad-status") life.beat();
    }
    const call = session.call({ ...exchange, onData });
    void call.ended.then((ending) => life.end(exchange.judge(ending)));
    return () => {
      call.cancel();
      void call.ended.then(() => session.close());
    };
  });
}
