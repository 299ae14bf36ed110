import { once } from "node:events";
import { connect } from "node:net";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { connectApi } from "../../kube/api.js";
import { DEFAULT_REQUEST } from "../../scenario/requests.js";
import { noControlPlane, useControlPlane } from "../../testing/control-plane.js";
import { lineOf } from "../rpc.js";
import { probePod } from "../testing/probe-pod.js";
import { ProbeLost } from "./channel.js";
import { openChannel } from "./port-forward.js";

const until = (check: () => unknown) => vi.waitFor(check, { timeout: 60_000, interval: 50 });

const flowTo = (service: string) => ({
  subject: "s",
  repeat: 1,
  replicas: 1,
  rate: 20,
  holds: false,
  service,
  requests: [{ ...DEFAULT_REQUEST, workMs: 1 }],
  streams: [{ via: "service", connection: "fresh" }],
});

describe.skipIf(noControlPlane)("the port-forward to a probe", { timeout: 120_000 }, () => {
  const plane = useControlPlane();

  async function opened(name: string) {
    const probe = await probePod(plane, name);
    const channel = await openChannel(connectApi(plane.kubeconfig), probe.pod);
    onTestFinished(() => channel.close());
    await channel.call("now");
    return { ...probe, channel };
  }

  test("is reopened after an outage of the API server, during which traffic and its log continue", async () => {
    const { channel, seen, service } = await opened("outage");
    await channel.call("start", flowTo(service));
    await plane.stopApiServer();
    const before = seen.length;
    const entered = channel.call("enter", "s", "baseline");
    await until(() => expect(seen.length).toBeGreaterThan(before + 10));
    await plane.startApiServer();
    await entered;
    await channel.call("stop", "s");

    const entries = [];
    for (let chunk = { text: "", offset: 0, more: true }; chunk.more;) {
      chunk = await channel.call("read", "probe", chunk.offset);
      entries.push(
        ...chunk.text
          .split("\n")
          .slice(0, -1)
          .map((line) => JSON.parse(line).at(-1)),
      );
    }
    const idsOf = (type) => entries.filter((entry) => entry.type === type).map(({ id }) => id);
    expect(idsOf("start").sort()).toEqual(seen.toSorted());
    expect(idsOf("end").sort()).toEqual(seen.toSorted());
  });

  test("does not repeat a request whose answer was lost in the cut", async () => {
    const { channel, seen, held, service, cutForwards } = await opened("once");
    const tried = channel.call("sendOnce", service, { ...DEFAULT_REQUEST, path: "/held" });
    await until(() => expect(held).toHaveLength(1));
    cutForwards();
    await channel.call("now");
    held[0]();
    expect((await tried).error).toBeUndefined();
    expect(seen).toHaveLength(1);
  });

  test("is given up when the probe has died", async () => {
    const { channel, process } = await opened("dead");
    process.kill();
    await once(channel.lost, "abort");
    await expect(channel.call("now")).rejects.toBeInstanceOf(ProbeLost);
    expect(channel.lost.reason.message).toContain("ECONNREFUSED");
  });

  test("stops the traffic when it is closed on purpose", async () => {
    const { channel, service, pod } = await opened("closed");
    await channel.call("start", flowTo(service));
    channel.close();
    const another = await openChannel(plane.api, pod);
    onTestFinished(() => another.close());
    await until(async () => expect(await another.call("status")).toEqual({}));
  });

  test("a probe whose harness has died, halfway through a line, sends for a while and then ends", async () => {
    const { controlPort, service, seen, process } = await probePod(plane, "alone", 2);
    const start = lineOf({ t: "q", i: "a", m: "start", a: [flowTo(service)] });
    connect(controlPort, "127.0.0.1")
      .on("error", () => undefined)
      .end(`${start}{"t":`);
    expect(await process.ended).toMatchObject({ exitCode: 0, stderr: "" });
    expect(seen.length).toBeGreaterThan(0);
  });
});
