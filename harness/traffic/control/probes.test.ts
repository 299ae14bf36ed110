import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { digestOf } from "../../analysis/digest/digest.js";
import { wholeRepeatsOf } from "../../analysis/facts/repeats.js";
import { nothingRecorded, type Stamp } from "../../record/entries.js";
import type { Recorder } from "../../record/writer.js";
import { DEFAULT_REQUEST } from "../../scenario/requests.js";
import { ProbeLost } from "./channel.js";
import { createCollector } from "./collector.js";
import { openLocalChannel } from "./local.js";
import { createProbes } from "./probes.js";

function inMemory() {
  const recorded = nothingRecorded();
  const recorder: Recorder = {
    repeat: 1,
    finish() {},
    write(source, ...entries) {
      const file: Stamp[] = recorded[source];
      for (const entry of entries) file.push({ seq: file.length + 1, repeat: 1, atMs: Date.now(), ...entry });
    },
  };
  return { recorded, recorder };
}

/** Two probes that are sending to a server, which never answers the request `held`. */
async function sending(held?: string) {
  const seen: string[] = [];
  const server = createServer((request, response) => {
    const id = String(request.headers["x-request-id"]);
    seen.push(id);
    if (id !== held) response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const [own, round] = [inMemory(), inMemory()];
  const probes = createProbes(round.recorder);
  const collector = createCollector(probes, new Map([["s", own.recorder]]));
  onTestFinished(() => {
    probes.close();
    server.close().closeAllConnections();
  });

  const [first, second] = [openLocalChannel(), openLocalChannel()];
  await probes.add(first, "node-1");
  await probes.callAll("start", {
    subject: "s",
    repeat: 1,
    replicas: 1,
    rate: 50,
    holds: false,
    requests: [{ ...DEFAULT_REQUEST, workMs: 1 }],
    service: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    streams: [{ via: "service", connection: "fresh" }],
  });
  await probes.callAll("enter", "s", "baseline");
  // The second probe joins late, and must start the same traffic.
  await probes.add(second, "node-2");
  await vi.waitFor(() => expect(seen.filter(isOfSecond).length).toBeGreaterThan(2), 4000);

  async function finish() {
    const statuses = await probes.callAll("stop", "s");
    await collector.pull();
    const digest = digestOf(own.recorded);
    return { statuses, digest, isWhole: wholeRepeatsOf(digest).has(1) && digest.harness.length === 0 };
  }
  return { probes, collector, first, second, seen, finish, own: own.recorded, round: round.recorded };
}

const isOfSecond = (id: string) => id.includes(".p2-");

test("two probes make one whole record, which has each request once", async () => {
  const { collector, seen, finish } = await sending();
  await Promise.all([collector.pull(), collector.pull()]);
  const { statuses, digest, isWhole } = await finish();
  expect(isWhole).toBe(true);
  expect(statuses).toMatchObject([{ failed: 0 }, { failed: 0 }]);
  expect(Math.min(...statuses.map(({ sent }) => sent))).toBeGreaterThan(0);
  expect(digest.requests).toHaveLength(new Set(seen).size);
});

test("a lost probe's open requests are recorded as abandoned, and the record stays whole", async () => {
  const { probes, collector, second, finish, own, round } = await sending("s.1.p2-2");
  await collector.pull();
  second.close();
  await collector.pull();
  const { statuses, digest, isWhole } = await finish();
  expect(probes.lost.aborted).toBe(false);
  expect(round.harness).toMatchObject([{ type: "probe-lost", probe: 2 }]);
  expect(own.probe).toContainEqual(expect.objectContaining({ type: "abandoned", id: "s.1.p2-2" }));
  expect(statuses).toHaveLength(1);
  expect(isWhole).toBe(true);
  expect(digest.requests.filter(({ error }) => error)).toEqual([]);
});

test("losing the last probe in the cluster ends the round", async () => {
  const { probes, collector, first, second } = await sending();
  first.close();
  await expect(probes.callOne("status")).resolves.toHaveProperty("s");
  second.close();
  expect(probes.lost.reason).toBeInstanceOf(ProbeLost);
  await expect(probes.callAll("stop", "s")).rejects.toBe(probes.lost.reason);
  await expect(collector.pull()).rejects.toBe(probes.lost.reason);
});

test("closing the probes records no loss", async () => {
  const { probes, round } = await sending();
  probes.close();
  expect(round.harness).toEqual([]);
});
