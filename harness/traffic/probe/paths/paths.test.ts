import { once } from "node:events";
import { createServer, request as httpRequest, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, test, vi, type TestContext } from "vitest";
import { DEFAULT_REQUEST } from "../../../scenario/requests.js";
import type { FlowSpec } from "../../messages.js";
import { createCommands } from "../commands.js";

const QUICK = { ...DEFAULT_REQUEST, headers: { host: "shop" }, workMs: 1 };
const SLOW = { ...QUICK, path: "/slow", slow: true };

async function listen(handler: RequestListener, { onTestFinished }: TestContext) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  return { port, address: `127.0.0.1:${port}` };
}

/** A pod, or a Service with its pods. `answer` may be replaced while it runs. */
async function app(context: TestContext) {
  const own = { seen: [], answer: ((_, response) => response.end()) as RequestListener };
  const { address } = await listen((request, response) => {
    const { url, headers, socket } = request;
    own.seen.push({ id: headers["x-request-id"], url, host: headers.host, port: socket.remotePort });
    own.answer(request.resume(), response);
  }, context);
  return Object.assign(own, { address });
}

/** Starts one stream in a real probe. A small proxy that does what `nginx.conf` says stands in for its nginx. */
async function sending(via, connection, more: Partial<FlowSpec>, context: TestContext) {
  const streams = [{ via, connection }];
  const spec = { subject: "t1", repeat: 1, service: "", replicas: 1, rate: 40, holds: false, streams, ...more };
  const proxied = [];
  const nginx = await listen((request, response) => {
    const { method, url, headers } = request;
    const upstream = String(headers["x-upstream"]);
    proxied.push({ id: headers["x-request-id"], upstream, url, isSlow: "x-slow" in headers });
    if (upstream === "") return void response.writeHead(503).end();
    const address = /^t1-\d+$/.test(upstream) ? spec.service : upstream;
    const onward = httpRequest(`http://${address}${url}`, { method, headers, agent: false }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode)),
    );
    request.pipe(onward.on("error", () => response.writeHead(502).end()));
  }, context);

  const entries = [];
  const probe = createCommands({ append: (_, __, entry) => entries.push(entry) } as never, nginx.port);
  context.onTestFinished(() => probe.stopAll());
  probe.start(spec);
  /** The requests that have ended, each with its start and its end. */
  const ended = () =>
    entries
      .filter(({ type }) => type === "end")
      .map((end) => ({ ...end, ...entries.find(({ type, id }) => type === "start" && id === end.id) }));
  return {
    proxied,
    ended,
    enter: (phase) => probe.enter("t1", phase),
    route: (...addresses: string[]) => probe.route("t1", addresses, { serving: [], stopping: [] }),
    windDown: () => probe.windDown("t1"),
    stop: () => probe.stop("t1"),
    until: (count: number, isMeant: (request) => boolean = () => true) =>
      vi.waitFor(() => expect(ended().filter(isMeant).length).toBeGreaterThanOrEqual(count), { timeout: 20_000 }),
  };
}

const distinct = (list, key: string) => [...new Set(list.map((it) => it[key]))].sort();

describe.concurrent("the probe's paths", () => {
  test("a sample gets slow requests only from the baseline until the wind-down", async (context) => {
    const service = await app(context);
    service.answer = (_, response) => response.setHeader("x-pod", "a").end();
    const flow = await sending("service", "keep-alive", { service: service.address, holds: true }, context);
    const slowOnes = () => flow.ended().filter(({ workMs }) => workMs === 4000);
    await flow.until(10);
    expect(slowOnes()).toEqual([]);
    flow.enter("baseline");
    await flow.until(2, ({ workMs }) => workMs === 4000);
    flow.windDown();
    // At 40 a second, these take longer than the pause between two slow ones.
    await flow.until(flow.ended().length + 5);
    const before = slowOnes().length;
    await flow.until(flow.ended().length + 80);
    expect(slowOnes()).toHaveLength(before);
  });

  test("service fresh opens a connection for each request, and records its port", async (context) => {
    const { address, seen } = await app(context);
    const stream = await sending("service", "fresh", { service: address, requests: [QUICK] }, context);
    await stream.until(10);
    await stream.stop();
    expect(distinct(seen, "port")).toHaveLength(seen.length);
    expect(distinct(stream.ended(), "localPort")).toEqual(distinct(seen, "port"));
    expect(stream.proxied).toEqual([]);
  });

  test("service keep-alive numbers its connections, and gives each pod of a sample app four", async (context) => {
    const service = await app(context);
    const podOf = new Map();
    service.answer = ({ socket }, response) => {
      if (!podOf.has(socket)) podOf.set(socket, `pod-${podOf.size % 2}`);
      response.setHeader("x-pod", podOf.get(socket)).end();
    };
    const stream = await sending("service", "keep-alive", { service: service.address, replicas: 2 }, context);
    await stream.until(20);
    stream.enter("baseline");
    await stream.until(30, ({ phase }) => phase === "baseline");
    await stream.stop();
    const ended = stream.ended();
    expect(distinct(ended, "link")).toHaveLength(podOf.size);
    expect(podOf.size).toBeLessThan(ended.length);
    for (const name of ["pod-0", "pod-1"]) {
      const own = ended.filter(({ pod, phase }) => pod === name && phase === "baseline");
      expect(distinct(own, "link").length).toBeGreaterThanOrEqual(4);
    }
  });

  test.for([
    ["fresh", /^127\.0\.0\.1:\d+$/],
    ["keep-alive", /^t1-0$/],
  ] as const)("proxy %s names its upstream to nginx", async ([connection, upstream], context) => {
    const { address, seen } = await app(context);
    const stream = await sending("proxy", connection, { service: address, requests: [QUICK] }, context);
    await stream.until(10);
    await stream.stop();
    expect(stream.proxied.find(({ id }) => id === "t1.1.1").upstream).toMatch(upstream);
    expect(distinct(stream.proxied, "id")).toEqual(distinct(seen, "id"));
    expect(distinct(seen, "host")).toEqual(["shop"]);
    expect(distinct(stream.ended(), "error")).toEqual([undefined]);
  });

  test.for(["fresh", "keep-alive"])(
    "ingress %s takes the endpoints in turn, and gets a 503 with none",
    async (connection, context) => {
      const [first, second] = [await app(context), await app(context)];
      const stream = await sending("ingress", connection, { requests: [QUICK] }, context);
      stream.route(first.address, second.address);
      await stream.until(10);
      stream.route();
      await stream.until(2, ({ target }) => target === "");
      await stream.stop();
      const sentTo = (address) => stream.ended().filter(({ target }) => target === address);
      for (const { address, seen } of [first, second])
        expect(distinct(sentTo(address), "id")).toEqual(distinct(seen, "id"));
      expect(Math.abs(first.seen.length - second.seen.length)).toBeLessThanOrEqual(1);
      expect(distinct(sentTo(""), "error")).toEqual(["503"]);
    },
  );

  test("ingress keep-alive reuses a pod's connections, and opens another in place of queueing", async (context) => {
    const pod = await app(context);
    let finishFirst;
    pod.answer = ({ headers }, response) =>
      headers["x-request-id"] === "t1.1.1" ? (finishFirst = () => response.end()) : response.end();
    const stream = await sending("ingress", "keep-alive", { requests: [QUICK], engine: "k6" }, context);
    stream.route(pod.address);
    await stream.until(20);
    finishFirst();
    await stream.stop();
    const ended = stream.ended();
    expect(distinct(ended, "error")).toEqual([undefined]);
    expect(distinct(ended, "localPort")).toEqual(distinct(pod.seen, "port"));
    expect(distinct(ended, "link")).toHaveLength(distinct(pod.seen, "port").length);
    expect(distinct(ended, "link").length).toBeLessThan(ended.length);
    expect(stream.proxied).toEqual([]);
  });

  test("url sends the URL's host and path, and the probe in the cluster leaves it alone", async (context) => {
    const [edge, service] = [await app(context), await app(context)];
    const spec = { service: service.address, requests: [QUICK] };
    const inCluster = await sending("url", "fresh", spec, context);
    const onHost = await sending("url", "fresh", { ...spec, url: `http://${edge.address}/cart?a=1` }, context);
    await onHost.until(5);
    await Promise.all([inCluster.stop(), onHost.stop()]);
    expect([distinct(edge.seen, "host"), distinct(edge.seen, "url")]).toEqual([[edge.address], ["/cart?a=1"]]);
    expect([service.seen, inCluster.ended(), onHost.proxied]).toEqual([[], [], []]);
  });

  test("the user's slow requests begin after the warm-up, and get nginx's longer timeout", async (context) => {
    const { address } = await app(context);
    const stream = await sending("proxy", "fresh", { service: address, requests: [QUICK, SLOW] }, context);
    await stream.until(5);
    expect(distinct(stream.proxied, "url")).toEqual([QUICK.path]);
    stream.enter("baseline");
    await stream.until(5, ({ phase }) => phase === "baseline");
    await stream.stop();
    expect(distinct(stream.proxied, "url")).toContain(SLOW.path);
    for (const { url, isSlow } of stream.proxied) expect(isSlow).toBe(url === SLOW.path);
  });

  test.for([
    ["service", "fresh", "CLOSED"],
    ["service", "keep-alive", "CLOSED"],
    ["proxy", "fresh", "502"],
    ["proxy", "keep-alive", "502"],
    ["ingress", "fresh", "502"],
    ["ingress", "keep-alive", "CLOSED"],
  ])("%s %s loses a cut request as %s, and does not send it again", async ([via, connection, error], context) => {
    const pod = await app(context);
    const stream = await sending(via, connection, { service: pod.address, requests: [QUICK] }, context);
    stream.route(pod.address);
    stream.enter("disruption");
    pod.answer = ({ headers, socket }, response) =>
      headers["x-request-id"] === "t1.1.8" ? socket.end() : response.end();
    await stream.until(15);
    expect(await stream.stop()).toMatchObject({ sent: pod.seen.length, failed: 1 });
    expect(stream.ended().filter((it) => it.error)).toMatchObject([{ id: "t1.1.8", error }]);
  });
});
