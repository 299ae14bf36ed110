import { expect, onTestFinished, test, vi } from "vitest";
import { sample } from "../../../testing/loopback.js";
import { createCommands } from "../../commands.js";

const NO_PODS = { serving: [], stopping: [] };

/** Keeps streams open to two sample pods on the ingress path, and stops the first. */
async function stopOneOfTwo(dialect, env: Record<string, string>) {
  const [a, b] = await Promise.all(["a", "b"].map((POD_UID) => sample(dialect.protocol, { ...env, POD_UID })));
  const entries = [];
  const probe = createCommands({ append: (_, __, entry) => entries.push(entry) });
  onTestFinished(probe.stopAll);
  const streams = [{ via: "ingress", connection: "keep-alive", protocol: dialect.protocol }];
  probe.start({ subject: "t1", repeat: 1, service: "", replicas: 2, streams, rate: 20, holds: true, dialect });
  probe.route("t1", [a.origin, b.origin], NO_PODS);
  await vi.waitUntil(() => probe.status().t1.warm, { timeout: 15_000 });
  probe.enter("t1", "disruption");
  probe.route("t1", [b.origin], NO_PODS);
  a.kill("SIGTERM");
  await a.ended;
  const ofType = (wanted) => entries.filter(({ type }) => type === wanted);
  await vi.waitUntil(() => ofType("end").length >= 4);
  if (!dialect.resumes) await vi.waitUntil(() => ofType("opened").length === 12, { timeout: 5000 });
  const status = await probe.stop("t1");
  expect(ofType("totals").reduce((sum, { started }) => sum + started, 0)).toBe(ofType("end").length);
  return { status, ofType, endsOn: (pod) => ofType("end").filter((it) => it.pod === pod) };
}

test("every pod gets streams, and each that ends is followed by an attempt of its own", async () => {
  const { status, endsOn, ofType } = await stopOneOfTwo({ protocol: "websocket" }, { ON_SIGNAL: "finish" });
  expect(endsOn("a").map(({ notLost }) => notLost)).toEqual(Array(4).fill("1001"));
  expect(endsOn("b").map(({ error, notLost }) => error ?? notLost)).toEqual(Array(8).fill(undefined));
  expect(new Set(ofType("start").map(({ link }) => link)).size).toBe(8);
  expect(status).toMatchObject({ sent: 12, failed: 0, openWarmUpRequests: 0 });
});

test("streams that are cut count as failed", async () => {
  const { status, endsOn } = await stopOneOfTwo({ protocol: "websocket" }, { ON_SIGNAL: "exit" });
  expect(endsOn("a").map(({ error }) => error)).toEqual(Array(4).fill("1006"));
  expect(status).toMatchObject({ sent: 12, failed: 4 });
});

test("the traffic does not stop before each stream that ended has resumed", async () => {
  const { status, ofType } = await stopOneOfTwo({ protocol: "sse", resumes: true }, { ON_SIGNAL: "exit" });
  expect(ofType("resumed").map(({ repeats }) => repeats)).toEqual([0, 0, 0, 0]);
  expect(status).toMatchObject({ sent: 12, failed: 4 });
});

test("a client stays away long enough to show that a server ignores Last-Event-ID", async () => {
  const { endsOn } = await stopOneOfTwo(
    { protocol: "sse", resumes: true },
    { ON_SIGNAL: "finish", IGNORES_LAST_EVENT_ID: "1" },
  );
  expect(endsOn("b").filter(({ error }) => error === "ID_GAP")).toHaveLength(4);
});
