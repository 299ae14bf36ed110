import { createSecureServer } from "node:http2";
import { createServer } from "node:https";
import { describe, expect, test } from "vitest";
import { WebSocketServer } from "ws";
import { certificate, listen, nameOf, userRequest } from "../../testing/loopback.js";
import { tryHolding } from "../paths/each-pod/try-holding.js";
import { clientOf, requestClientOf } from "./clients.js";

const pair = certificate();

function serve(protocol: string) {
  function onRequest(request, response) {
    const type = { grpc: "application/grpc", sse: "text/event-stream" }[protocol] ?? "text/plain";
    request
      .resume()
      .once("end", () => response.writeHead(200, { "content-type": type, "grpc-status": 0 }).end(": ok\n"));
  }
  if (protocol === "h2c" || protocol === "grpc") return listen(createSecureServer(pair, onRequest));
  const server = createServer(pair, onRequest);
  new WebSocketServer({ server });
  return listen(server);
}

describe.each(["http1", "h2c", "grpc", "websocket", "sse"])("%s over TLS", (protocol) => {
  test.each([
    ["its authority", "shop", { ca: pair.cert }, "ok"],
    ["any certificate", "other", { insecure: true }, "ok"],
    ["no authority", "shop", {}, "DEPTH_ZERO_SELF_SIGNED_CERT"],
    ["another name", "other", { ca: pair.cert }, "ERR_TLS_CERT_ALTNAME_INVALID"],
  ])("with %s", async (_, host, tls, ending) => {
    const send = clientOf({ protocol, tls: { servername: host, ...tls } }).fresh(await serve(protocol));
    expect(nameOf(await send(userRequest({ headers: { host } })))).toBe(ending);
  });

  test("--insecure is for the pods, and not for a URL", async () => {
    const send = clientOf({ protocol, tls: { insecure: true } }).fresh(`https://${await serve(protocol)}`);
    expect(nameOf(await send(userRequest()))).toBe("DEPTH_ZERO_SELF_SIGNED_CERT");
  });
});

test.each(["http1", "h2c", "grpc"])("a request of %s is held over TLS", async (protocol) => {
  const client = requestClientOf({ protocol, tls: { servername: "shop", ca: pair.cert } });
  const user = { ...userRequest({ method: "POST", body: "{}" }).user, workMs: 50 };
  expect(await tryHolding(client, await serve(protocol), user)).toEqual({ kind: "body", isSerial: false });
});
