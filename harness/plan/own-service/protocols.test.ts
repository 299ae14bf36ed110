import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { service, workload } from "../../manifests/lint/testing/manifests.js";
import { nameOfStream } from "../../model/streams.js";
import { folderWith, HEAD, plan, planTrials, problemsOf } from "../../scenario/testing/scenario-folder.js";
import { shopDescriptors } from "../../testing/grpc-types.js";
import { certificate } from "../../traffic/testing/loopback.js";
import { planVerify } from "./verify.js";

const { cert } = certificate();

async function verify(ports, flags = {}, container = {}) {
  const objects = [workload({ container }), ...(ports ? [service(ports)] : [])];
  const folder = folderWith({
    "in.yaml": objects.map((it) => JSON.stringify(it)).join("\n---\n"),
    "shop.pb": shopDescriptors(),
    "bare.pb": shopDescriptors({ withImports: false }),
    "shop.proto": 'syntax = "proto3";\n',
    "ca.pem": `\uFEFF${cert.replaceAll("\n", "\r\n")}`,
  });
  const files = Object.entries(flags).map(([key, value]) => [
    key,
    ["ca", "descriptorSet"].includes(key) ? join(folder, value) : value,
  ]);
  const { trials, inputs } = await planVerify({ manifests: [join(folder, "in.yaml")], ...Object.fromEntries(files) });
  const [{ traffic, workload: described, id }] = trials;
  return { traffic, notes: described.notes.join("\n"), input: inputs.ofTrials.get(id), trials };
}

const WEB = [{ port: 80 }];

describe("the port decides the protocol, and the plan says why", () => {
  test.each([
    [{ name: "grpc" }, "grpc", "gRPC, since the port's name is grpc"],
    [{ name: "api-grpc" }, "grpc", "gRPC, since the port's name is api-grpc"],
    [
      { name: "http", appProtocol: "kubernetes.io/h2c" },
      "h2c",
      "HTTP/2, since the port's appProtocol is kubernetes.io/h2c",
    ],
    [{ appProtocol: "kubernetes.io/ws" }, "websocket", "WebSocket, since the port's appProtocol"],
    [{ name: "wss" }, "websocket", "WebSocket over TLS"],
    [{ name: "sse" }, "sse", "server-sent events"],
    [{ name: "https" }, undefined, "HTTP/1.1 over TLS"],
  ])("%j", async (marks, protocol, note) => {
    const { traffic, notes } = await verify([{ port: 80, ...marks }]);
    expect(new Set(traffic.streams.map((it) => it.protocol))).toEqual(new Set([protocol]));
    expect(notes).toContain(`Protocol: ${note}`);
    expect(traffic.streams.map(({ via }) => via)).not.toContain("proxy");
  });

  test.each([{ grpc: { port: 80 } }, { exec: { command: ["/bin/grpc_health_probe", "-addr=:80"] } }])(
    "a probe %j",
    async (readinessProbe) => {
      const { notes, input } = await verify(WEB, {}, { readinessProbe });
      expect(notes).toContain(
        "Protocol: gRPC, since the container has a gRPC probe on that port\nRequests: grpc.health.v1.Health/Check",
      );
      expect(input.requests).toMatchObject([{ method: "POST", path: "/grpc.health.v1.Health/Check" }]);
    },
  );

  test.each(["grpc-web", "news", "http"])("%s is plain HTTP/1.1", async (name) => {
    expect((await verify([{ port: 80, name }])).notes).not.toContain("Protocol:");
  });

  test("a gRPC port wins over one for metrics, and --protocol picks its own", async () => {
    const [grpc, metrics, http] = ["grpc", "metrics", "http"].map((name, index) => ({ name, port: 81 + index }));
    expect((await verify([metrics, grpc])).input.serviceTarget.name).toBe("grpc");
    expect((await verify([grpc, http])).input.serviceTarget.name).toBe("http");
    expect((await verify([grpc, http], { protocol: "grpc" })).input.serviceTarget.name).toBe("grpc");
    expect((await verify([grpc], { protocol: "http1" })).traffic.streams[0].protocol).toBeUndefined();
  });

  test("a stream that lasts goes to each pod, whatever else is asked for", async () => {
    const { traffic } = await verify(WEB, { protocol: "websocket", vias: ["service"], connections: ["fresh"] });
    expect(traffic.streams.map(nameOfStream)).toEqual(["service fresh", "pod keep-alive"]);
  });
});

describe("a workload with nothing to send to", () => {
  test.each([
    [undefined, "it has no TCP port"],
    [[{ port: 9090, name: "metrics" }], "its only ports are for metrics or probes"],
  ])("with the ports %j gets no traffic", async (ports, why) => {
    const { traffic, notes, input } = await verify(ports, {}, { ports: [] });
    expect([traffic.streams, input.requests]).toEqual([[], []]);
    expect(notes).toContain(`Nothing is sent, since ${why}`);
    expect(input.copy.service.spec).toMatchObject({ clusterIP: "None" });
  });

  test("a client takes the place of drainlab's traffic, unless that is asked for too", async () => {
    const clientCommand = `sh -c 'psql "$URL"; x' *.sql`;
    const alone = await verify([{ port: 5432, name: "postgres" }], { clientCommand });
    expect(alone.traffic.streams.map(nameOfStream)).toEqual(["client"]);
    expect(alone.input.client.command).toEqual(["sh", "-c", 'psql "$URL"; x', "*.sql"]);
    const both = await verify(WEB, { clientCommand, protocol: "sse" });
    expect(both.traffic.streams.map(({ via }) => via)).toEqual(expect.arrayContaining(["service", "client", "pod"]));
  });
});

describe("gRPC", () => {
  const call = { descriptorSet: "shop.pb", grpcMethod: "shop.v1.Orders/Get" };

  test("a descriptor set encodes the message, which reaches no trial", async () => {
    const { input, trials } = await verify(WEB, {
      ...call,
      grpcMethod: "shop.v1.Orders.Follow",
      message: '{"order_id":7,"note":"hunter2"}',
    });
    expect(Buffer.from(input.requests[0].message, "base64")).toEqual(Buffer.from("\x08\x07\x12\x07hunter2"));
    expect(input.dialect.isStreaming).toBe(true);
    expect(JSON.stringify(trials)).not.toContain("hunter2");
  });

  test.each([
    [{ descriptorSet: "shop.proto" }, /--descriptor-set: .*shop.proto is no descriptor set; make one .* protoc -o/],
    [{ descriptorSet: "missing.pb" }, /--descriptor-set: cannot read/],
    [{ descriptorSet: "bare.pb" }, /--descriptor-set: .*lack the import google\/protobuf\/timestamp.proto/],
    [{ grpcMethod: "shop.v1.Orders/Gte" }, /--grpc-method: there is no method .*did you mean "shop.v1.Orders\/Get"/],
    [{ grpcMethod: "shop.v1.Orders/Upload" }, /--grpc-method: .*takes a stream of messages/],
    [{ grpcMethod: "Get" }, /--grpc-method: expected a method such as/],
    [{ message: '{"orderid":1}' }, /--message: .*has no field "orderid"; did you mean "orderId"/],
    [{ message: '{"orderId":"hunter2"}' }, /--message: .*has another type for shop.v1.Order.order_id$/],
    [{ message: "hunter2" }, /--message: .*is a JSON object$/],
  ])("%j is refused", async (flags, message) => {
    expect((await problemsOf(verify(WEB, { ...call, ...flags })))[0]).toMatch(message);
  });
});

test("an authority saved with a byte order mark and CRLF turns TLS on", async () => {
  const { traffic, input } = await verify(WEB, { ca: "ca.pem" });
  expect(traffic.streams.every(({ tls }) => tls)).toBe(true);
  expect(input.dialect.tls.ca).toMatch(/^-----BEGIN/);
});

test.each([
  [{ ca: "shop.proto" }, /--ca: .*holds no certificate/],
  [{ protocol: "h2c", vias: ["proxy"] }, /the proxy path carries only plain HTTP\/1.1/],
  [{ protocol: "grpc", engine: "k6" }, /k6 sends only plain/],
  [{ insecure: true, vias: ["gateway"] }, /a gateway reaches the pods without TLS/],
  [{ protocol: "grpc", path: "/x" }, /grpc takes no path/],
  [{ protocol: "grpc", ok: ["200"] }, /for gRPC, --ok takes statuses/],
  [{ protocol: "grpc", ok: ["UNAVAILABLE"] }, /other than UNAVAILABLE/],
  [{ protocol: "websocket", body: "x" }, /give what it sends with --message/],
  [{ protocol: "sse", slowPath: "/x" }, /no slow one/],
  [{ protocol: "websocket", resumes: true }, /--resumes: is for sse, and the protocol is websocket/],
  [{ message: "x" }, /--message: is for grpc or websocket/],
  [{ protocol: "none", path: "/" }, /sends this workload nothing/],
  [{ protocol: "none", vias: ["gateway"] }, /sends this workload nothing/],
  [{ allowRestarts: true }, /is for a client of your own/],
  [{ clientCommand: "a | b" }, /no shell runs it/],
])("%j is refused", async (flags, message) => {
  expect(await problemsOf(verify(WEB, flags))).toEqual([expect.stringMatching(message)]);
});

describe("a scenario", () => {
  const withTraffic = (traffic: string) => plan(`${HEAD}traffic: ${traffic}\nvariants: [{ name: a }]\n`);

  test("has the same keys, and a mistake in one names its line", async () => {
    const [{ traffic }] = await withTraffic("{ protocol: sse, resumes: yes, silence: 5s }");
    expect(traffic).toMatchObject({
      resumes: true,
      silenceSeconds: 5,
      streams: expect.arrayContaining([expect.objectContaining({ protocol: "sse" })]),
    });
    expect(await problemsOf(withTraffic("{ insecure: true }"))).toEqual([
      "s.yaml:3  traffic.insecure: is for your own manifests, and not for a sample app",
    ]);
  });

  test("each that is shipped for a protocol has a correct variant, and mistakes with their reasons", async () => {
    const trials = await planTrials(["protocols"], {});
    for (const name of ["h2c", "grpc", "grpc-streams", "websocket", "sse", "worker"]) {
      const own = trials.filter(({ scenario }) => scenario === name);
      expect(own.filter((it) => it.expect.verdict === "pass").map(({ variant }) => variant)).toEqual(["graceful"]);
      expect(own.filter((it) => it.expect.because.length > 0)).toHaveLength(own.length - 1);
    }
  });
});
