// The sample gRPC server. Its messages are empty.
//   drainlab.Sample/Work     answers after the milliseconds in the header x-work-ms
//   drainlab.Sample/Follow   sends a message every half second, and never ends by itself
import { Metadata, Server, ServerCredentials, status } from "@grpc/grpc-js";
import type { MethodDefinition, sendUnaryData, ServerUnaryCall, ServerWritableStream } from "@grpc/grpc-js";
import { exit, log, podUid, port, stopOnSignal } from "./sample.mjs";

const EMPTY = Buffer.alloc(0);
type Follower = ServerWritableStream<Buffer, Buffer>;
const followers = new Map<Follower, NodeJS.Timeout>();
let endFollower: ((call: Follower) => void) | undefined;

function methodOf(name: string, responseStream: boolean): MethodDefinition<Buffer, Buffer> {
  const same = (bytes: Buffer): Buffer => bytes;
  const coding = {
    requestSerialize: same,
    requestDeserialize: same,
    responseSerialize: same,
    responseDeserialize: same,
  };
  return { path: `/drainlab.Sample/${name}`, requestStream: false, responseStream, ...coding };
}

function accept(call: ServerUnaryCall<Buffer, Buffer> | Follower): void {
  log("request", { id: call.metadata.get("x-request-id")[0] });
  call.sendMetadata(Metadata.fromHttp2Headers({ "x-pod": podUid }));
}

function work(call: ServerUnaryCall<Buffer, Buffer>, answer: sendUnaryData<Buffer>): void {
  accept(call);
  setTimeout(() => answer(null, EMPTY), Number(call.metadata.get("x-work-ms")[0] ?? 0));
}

function follow(call: Follower): void {
  accept(call);
  call.write(EMPTY);
  if (endFollower) return endFollower(call);
  followers.set(
    call,
    setInterval(() => call.write(EMPTY), 500),
  );
  call.once("close", () => {
    clearInterval(followers.get(call));
    followers.delete(call);
  });
}

const server = new Server();
server.addService({ work: methodOf("Work", false), follow: methodOf("Follow", true) }, { work, follow });

// This sends GOAWAY and finishes every call, so it waits for ever for a stream.
function close(): void {
  server.tryShutdown(exit);
  log("stopped-listening");
}

function closeAnd(end: (call: Follower) => void): void {
  close();
  endFollower = end;
  for (const [call, timer] of followers) {
    clearInterval(timer);
    end(call);
  }
}

const onListening = stopOnSignal({
  close,
  finish: () => closeAnd((call) => call.end()),
  reject: () => closeAnd((call) => call.emit("error", { code: status.UNAVAILABLE })),
});
server.bindAsync(`0.0.0.0:${port}`, ServerCredentials.createInsecure(), (error, bound) => {
  if (error) throw error;
  onListening(bound);
});
