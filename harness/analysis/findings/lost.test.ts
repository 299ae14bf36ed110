import { expect, test } from "vitest";
import { parse } from "yaml";
import { tell, type Sent, type Story } from "../causes/testing/story.js";
import { judge, record } from "../testing/record.js";
import { LOSS } from "../testing/script.js";

const KILLED = { signalMs: 100, exit: { ms: 8000, code: 137 } };
const CLOSES = { ...KILLED, closedMs: 110 };
const cut = (endMs: number): Sent => ({ atMs: endMs - 3000, tookMs: 3000, error: "CLOSED", got: "app" });
/** It was routed just after the delete, and so shows no route lag. */
const cutLong = (endMs: number): Sent => ({ ...cut(endMs), atMs: 200, tookMs: endMs - 200 });
const refused = (atMs: number): Sent => ({ atMs, error: "ECONNREFUSED" });

const findingOf = (id: string, story: Story, blind = false) =>
  tell(story, { blind }).result.findings.find((finding) => finding.id === id);
const yamlOf = ({ fix }) => parse(fix.split("\n").slice(1).join("\n"));

test("the hook that routed-after-close asks for outlasts the route lag that was measured", () => {
  const finding = findingOf("routed-after-close", { ...CLOSES, requests: [refused(400), refused(6200)] });
  expect(finding.message).toBe(
    "2 requests went to a pod that had stopped listening: new connections came for up to 6.2 s after the delete, " +
      "and the listener closed after as little as 110 ms.",
  );
  expect(yamlOf(finding)).toEqual({
    lifecycle: { preStop: { sleep: { seconds: 9 } } },
    terminationGracePeriodSeconds: 28,
  });
});

test("no hook is proposed where none would help", () => {
  const poweroff = { ...CLOSES, step: "poweroff", offMs: 12_000, withdrawnMs: 9000 } as const;
  expect(findingOf("routed-after-close", { ...poweroff, requests: [refused(4000)] }).fix).toMatch(/^Drain the node/);
  const stale = { atMs: 15_000, tookMs: 5000, error: "TIMEOUT", routedAtMs: -500 };
  const finding = findingOf("routed-after-close", { ...KILLED, requests: [cutLong(8000), stale] });
  expect(finding.message).toContain("conntrack");
  expect(finding.fix).not.toContain("preStop");
});

test("the grace period that killed asks for covers the hook, the time that the server listens on, and the longest request", () => {
  const settings = { preStop: { exec: ["sleep", "15"] } };
  const finding = findingOf("killed", { ...KILLED, signalMs: 7900, settings, requests: [cut(8000)] });
  expect(yamlOf(finding)).toEqual({ terminationGracePeriodSeconds: 15 + 3 + 3 + 10 });
});

test("killed takes the fix of the root cause, where more grace would not help", () => {
  const deaf = { exit: KILLED.exit, settings: { pid1: "shell" }, requests: [cut(8000)] } satisfies Story;
  expect(yamlOf(findingOf("killed", deaf)).command).toEqual(["node", "server.js"]);
  expect(findingOf("killed", { ...CLOSES, settings: { onSignal: "close" }, requests: [cut(8000)] }).fix).toContain(
    '"connection", "close"',
  );
});

test("killed asks for no more grace where the node's budget ended first, with the exit on record or not", () => {
  const story: Story = {
    step: "poweroff",
    settings: { graceSeconds: 60 },
    signalMs: 100,
    exit: { ms: 15_200, code: 137 },
    offMs: 17_000,
  };
  for (const blind of [false, true]) {
    expect(findingOf("killed", { ...story, requests: [cut(15_200)] }, blind).fix).toContain("shutdownGracePeriod");
  }
});

test("cut-in-flight names an exit only if the connections went with it", () => {
  const exits = { signalMs: 100, exit: { ms: 6000, code: 0 } };
  expect(findingOf("cut-in-flight", { ...exits, requests: [cut(6000)] }).message).toContain("it exited with 0");
  expect(findingOf("cut-in-flight", { ...exits, requests: [cut(1000)] }).message).toContain("while it was stopping");
});

test("sidecar-stopped-first needs a proxy that exited before the server, and a loss", () => {
  const story: Story = { settings: { sidecar: "container" }, signalMs: 100, exit: { ms: 6000, code: 0 } };
  const find = (more: Story) => findingOf("sidecar-stopped-first", { ...story, ...more });
  expect(find({ sidecarExitMs: 200, requests: [refused(900)] }).message).toContain("up to 5.8 s before the server");
  expect(find({ sidecarExitMs: 200 })).toBeUndefined();
  expect(find({ sidecarExitMs: 6100, requests: [refused(6300)] })).toBeUndefined();
});

test("no-ready-endpoint proposes what the disruption calls for", () => {
  const story = { ...CLOSES, alone: true, settings: { replicas: 1 }, requests: [{ ...refused(3000), to: null }] };
  expect(yamlOf(findingOf("no-ready-endpoint", story)).strategy.rollingUpdate.maxUnavailable).toBe(0);
  expect(yamlOf(findingOf("no-ready-endpoint", { ...story, step: "drain" }))).toHaveProperty(
    "topologySpreadConstraints",
  );
  expect(yamlOf(findingOf("no-ready-endpoint", { ...story, step: "delete" }))).toEqual({ replicas: 2 });
  expect(yamlOf(findingOf("no-ready-endpoint", { ...story, step: "command" }))).toEqual({ replicas: 2 });
  const together = findingOf("no-ready-endpoint", { ...story, step: "command", settings: { replicas: 2 } });
  expect(together.fix).toContain("PodDisruptionBudget");
  expect(yamlOf(together)).toEqual({ maxUnavailable: 1 });
});

test("a finding says when its causes are inferred", () => {
  expect(findingOf("killed", { ...KILLED, requests: [cut(8000)] }, true).message).toContain("(inferred from timing)");
});

test("a loss within maxErrors is a warning, and a cause meets `because`", () => {
  const requests = [{ ...LOSS, atMs: 15_000 }];
  expect(judge(record({ requests, trial: { maxErrors: 1 } }))).toMatchObject({
    verdict: "pass",
    findings: [{ id: "cut-in-flight", severity: "warning" }],
  });
  const outcomeFor = (cause) =>
    judge(record({ requests, trial: { expect: { verdict: "fail", because: [cause] } } })).outcome;
  expect([outcomeFor("cut-in-flight"), outcomeFor("killed")]).toEqual(["expected", "unexpected"]);
});
