/** What the first requests find out about servers on loopback, before anything is disrupted. */
import { createServer as createHttp1 } from "node:http";
import { createServer as createHttps } from "node:https";
import { join } from "node:path";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { ReflectionService } from "@grpc/reflection";
import { describe, expect, onTestFinished, test } from "vitest";
import { DEFAULT_REQUEST } from "../../scenario/requests.js";
import { folderWith } from "../../scenario/testing/scenario-folder.js";
import { createCommands } from "../../traffic/probe/commands.js";
import { logsInMemory } from "../../traffic/probe/logs.js";
import { certificate, listen, sample } from "../../traffic/testing/loopback.js";
import { findCall } from "./grpc-call.js";
import { explainRefusal } from "./unanswered.js";

const { sendOnce } = createCommands(logsInMemory());
const FILES = {
  "shop.proto": `syntax = "proto3"; package shop.v1; import "money.proto"; import "google/protobuf/timestamp.proto";
    message Order { int32 order_id = 1; money.Price price = 2; google.protobuf.Timestamp at = 3; map<string, string> tags = 4; }
    service Orders { rpc Get(Order) returns (Order); rpc Follow(Order) returns (stream Order); }`,
  "money.proto": 'syntax = "proto3"; package money; message Price { int32 cents = 1; }',
};

async function shop(received = []) {
  const folder = folderWith(FILES);
  const types = loadSync(join(folder, "shop.proto"), { includeDirs: [folder] });
  const server = new Server();
  server.addService(types["shop.v1.Orders"], {
    Get: ({ request }, answer) => (received.push(request), answer(null, {})),
  });
  new ReflectionService(types).addToServer(server);
  onTestFinished(() => server.forceShutdown());
  const port = await new Promise((resolve) =>
    server.bindAsync("127.0.0.1:0", ServerCredentials.createInsecure(), (_, it) => resolve(it)),
  );
  return `127.0.0.1:${port}`;
}

const callOf = (method: string, body = "{}") => ({ ...DEFAULT_REQUEST, method: "POST", path: `/${method}`, body });
const find = (origin: string, request) => findCall(request, (it) => sendOnce(origin, it, { protocol: "grpc" }));

describe("reflection", () => {
  test("gives the types with which the server gets the JSON message", async () => {
    const received = [];
    const origin = await shop(received);
    const request = callOf("shop.v1.Orders/Get", '{"orderId":7,"price":{"cents":5}}');
    const { message, isStreaming } = await find(origin, request);
    expect(await sendOnce(origin, { ...request, message }, { protocol: "grpc" })).toMatchObject({ error: undefined });
    expect([received, isStreaming]).toMatchObject([[{ orderId: 7, price: { cents: 5 } }], false]);
    expect(await find(origin, callOf("shop.v1.Orders/Follow"))).toMatchObject({ isStreaming: true });
  });

  test.each([
    ["shop.v1.Orders/Gte", /no method .* did you mean "shop.v1.Orders\/Get"/],
    ["shop.v1.Order/Get", /no (method|service) .* did you mean "shop.v1.Orders/],
    ["shop.v2.Orders/Get", /no service .* did you mean "shop.v1.Orders"/],
  ])("names what is wrong with %s", async (method, message) => {
    expect((await find(await shop(), callOf(method))).refusal).toMatch(message);
  });

  test("is missing from some servers", async () => {
    const { refusal } = await find((await sample("grpc")).origin, callOf("drainlab.Sample/Work"));
    expect(refusal).toMatch(/no reflection.*--descriptor-set/);
  });
});

describe("the wrong protocol for a port", () => {
  const answer = (_, response) => response.end("hello");
  const SERVERS = {
    http1: () => listen(createHttp1(answer)),
    https: () => listen(createHttps(certificate(), answer)),
    h2c: async () => (await sample("h2c")).origin,
    grpc: async () => (await sample("grpc")).origin,
  };

  test.each([
    [{}, "grpc", /does not seem to speak HTTP\/1.1. Name what it speaks with --protocol/],
    [{}, "https", /add --ca or --insecure/],
    [{ protocol: "grpc" }, "http1", /does not seem to speak gRPC/],
    [{ protocol: "grpc" }, "https", /add --ca or --insecure/],
    [{ protocol: "grpc" }, "h2c", /not gRPC .* Use --protocol h2c/],
    [{ protocol: "grpc" }, "grpc", /UNIMPLEMENTED.*--grpc-method/],
    [{ protocol: "h2c" }, "http1", /does not seem to speak HTTP\/2/],
    [{ protocol: "h2c" }, "grpc", /use --protocol grpc/],
    [{ protocol: "websocket" }, "http1", /gets no WebSocket \(200\)/],
    [{ protocol: "websocket" }, "grpc", /does not seem to speak WebSocket/],
    [{ protocol: "sse" }, "http1", /no text\/event-stream/],
    [{ tls: {} }, "http1", /gets no TLS/],
    [{ tls: {} }, "https", /not trusted .* --ca/],
  ])("%j at %s gets a message with the flag", async (dialect, server, message) => {
    const tried = await sendOnce(await SERVERS[server](), DEFAULT_REQUEST, dialect);
    expect(explainRefusal(tried, DEFAULT_REQUEST, "port 80", dialect)).toMatch(message);
  });
});
