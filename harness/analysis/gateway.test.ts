import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { WAIVERS } from "../model/trial.js";
import { insert, judge, record, without, type Written } from "./testing/record.js";
import { AT, KILLED, STREAM, timeOf, type RequestScript, type Script } from "./testing/script.js";
import { inconclusive, PASS, summaryOf } from "./testing/verdicts.js";

const ADDRESSES = { a: "10.0.0.1", b: "10.0.0.2", new: "10.0.0.3" };
const READY = { 0: ["a", "b"], 9000: ["a", "b", "new"], 10_100: ["new"] };
const GATEWAY = { via: "gateway", connection: "fresh" };

/** A request through the gateway, and what its log line has other than a plain answer from the pod `new`. */
type Sent = RequestScript & { log?: object | null };

/** A record whose second stream goes through drainlab's Traefik, or with `controller` through the user's. */
function throughGateway(sent: Sent[] = [], { controller, ...script }: Script & { controller?: string } = {}): Written {
  const traffic = {
    streams: [{ via: "service", connection: "keep-alive" }, controller ? { ...GATEWAY, controller } : GATEWAY],
    rate: 1,
    baselineSeconds: 3,
    gateway: { route: "ingress", controller: controller && { ingressClass: "nginx" } },
  };
  const requests = sent.map((it) => ({ stream: STREAM.ingress, ...it }));
  let written = record({ ...script, requests, trial: { repeat: 1, traffic, ...script.trial } } as Script);
  const { own } = written;
  own.nginx = [];
  const nameOf = (uid = "new") => uid.split("-")[0];
  for (const state of own.kubernetes) if (state.type === "pod") state.address = ADDRESSES[nameOf(state.pod)];
  for (const start of own.probe.filter((it) => it.type === "start" && it.stream === STREAM.ingress)) {
    delete start.target;
    const atMs = start.atMs - timeOf(1, 0);
    const { log } = sent.find((it) => it.atMs === atMs) ?? {};
    if (log === null || controller) continue;
    const { pod } = own.probe.find((it) => it.type === "end" && it.id === start.id);
    const upstream = `${ADDRESSES[nameOf(pod)]}:8080`;
    const line = { type: "request", pod: "old", id: start.id, status: 200, upstream, fromApp: true, sentBody: true };
    written = insert(written, "own", "gateway", atMs, { ...line, ...log });
  }
  for (const [atMs, pods] of Object.entries(READY)) {
    const endpoints = pods.map((name) => ({ pod: `${name}-1`, address: ADDRESSES[name], ready: true }));
    written = insert(written, "own", "kubernetes", Number(atMs), { type: "endpoints", endpoints });
  }
  return written;
}

const idAt = ({ own }: Written, atMs: number) =>
  own.probe.find((it) => it.type === "start" && it.atMs === timeOf(1, atMs)).id;

const TO_A = { upstream: `${ADDRESSES.a}:8080` };
const OWN_502 = { ...TO_A, status: 502, fromApp: false };

describe("through drainlab's Traefik", () => {
  test("a clean record passes", () => {
    expect(summaryOf(throughGateway())).toEqual(PASS);
    expect(judge(throughGateway()).gateway).toMatchObject({ name: "Traefik 3.7.1", ownErrors: {}, rescued: 0 });
  });

  describe("a copy's kept-alive connections", () => {
    /** The gateway takes the pods in turn, so a whole stream can miss the pod that stops. Here the kept-alive one does. */
    function drained(script: Script = {}): Written {
      const trial = { app: "user", disruption: "delete", allowUntested: ["drain"] };
      const written = throughGateway([], { ...script, trial } as Script);
      written.trial.traffic.streams[STREAM.service].via = "gateway";
      const { probe } = written.own;
      const starts = probe.filter((it) => it.type === "start" && it.stream === STREAM.service);
      return starts.reduce((all, { id, atMs }) => {
        probe.find((it) => it.type === "end" && it.id === id).pod = "b-1";
        const line = { type: "request", pod: "old", id, status: 200, fromApp: true, sentBody: true };
        return insert(all, "own", "gateway", atMs - timeOf(1, 0), { ...line, upstream: `${ADDRESSES.b}:8080` });
      }, written);
    }

    test("are tested by any request that the gateway sent to the pod, since it pools its own", () => {
      expect(judge(drained())).toMatchObject({ verdict: "pass", untested: ["drain"] });
    });

    test("are untested if it sent none in the last moments", () => {
      const written = drained({ pod: { servesUntilMs: AT.deletion - 3000 } });
      expect(summaryOf(written)).toEqual(inconclusive("The gateway sent it no request in the 2.5 s before"));
    });
  });

  test.each([
    ["a refusal after the exit", 19_100, "502", { ...OWN_502, sentBody: false }, "routed-after-close", "ownErrors"],
    ["a broken connection", 14_100, "502", OWN_502, "idle-close-race", "ownErrors"],
    ["its 500 for an idle connection", 14_100, "500", { ...OWN_502, status: 500 }, "idle-close-race", "ownErrors"],
    ["the app's own 502", 14_100, "502", { ...TO_A, status: 502 }, "error-while-stopping", "appErrors"],
    ["the app's own 404", 14_100, "404", { ...TO_A, status: 404 }, "error-while-stopping", "appErrors"],
  ])("%s has its cause and its source", (_, atMs, error, log, cause, source) => {
    const result = judge(throughGateway([{ atMs, tookMs: 2, error, log }]));
    expect(result.failures).toEqual([{ cause, basis: "observed", count: 1 }]);
    expect(result.gateway).toMatchObject({ [source]: { [error]: 1 } });
  });

  test.each(["404", "503"])("its own %s, with no pod, is not the app's", (error) => {
    const log = { status: Number(error), upstream: "", fromApp: false, sentBody: false };
    const { causes, gateway } = judge(throughGateway([{ atMs: 14_100, tookMs: 2, error, log }]));
    expect(causes).toEqual({ "not-registered-yet": 1 });
    expect([gateway.ownErrors, gateway.appErrors]).toEqual([{ [error]: 1 }, {}]);
  });

  test("the handler that is advised for the sample app also closes a connection that was never used", () => {
    const { findings } = judge(throughGateway([], { pod: KILLED, settings: { onSignal: "close" } }));
    expect(findings[0].fix).toContain("it.bytesRead || it.destroy()");
  });

  test("its own status is a loss even where --ok names it", () => {
    const log = { status: 404, upstream: "", fromApp: false };
    expect(judge(throughGateway([{ atMs: 14_100, log }])).verdict).toBe("fail");
  });

  test("a request that it sent twice is lost, and one that it sent once is not", () => {
    const written = throughGateway([{ atMs: 14_100, log: { ...TO_A, sentBody: false } }]);
    const attempt = { type: "attempt", pod: "old", id: idAt(written, 14_100) };
    const once = insert(written, "own", "gateway", 14_101, attempt);
    expect(summaryOf(once)).toEqual(PASS);
    expect(judge(insert(once, "own", "gateway", 14_103, attempt))).toMatchObject({
      verdict: "fail",
      gateway: { rescued: 1 },
      streams: [{ errors: {} }, { errors: { RESCUED: 1 } }],
    });
  });

  test("an answer with no body and no word from the tap is no evidence", () => {
    const written = throughGateway([{ atMs: 14_100, log: { sentBody: false } }]);
    expect(summaryOf(written)).toEqual(inconclusive("the gateway's logs lack 1 request"));
  });

  test("no trial passes without the log line of a counted request", () => {
    const written = throughGateway();
    const counted = written.own.gateway.filter(({ atMs }) => atMs >= timeOf(1, AT.baseline));
    fc.assert(
      fc.property(fc.subarray(counted, { minLength: 1 }), (lost) => {
        expect(judge(without(written, "own", "gateway", (it) => lost.includes(it))).verdict).toBe("inconclusive");
      }),
      { seed: 35, numRuns: 30 },
    );
  });

  test("a request that broke off at the gateway is not the workload's loss", () => {
    const written = throughGateway([{ atMs: 14_100, error: "ECONNRESET", log: null }]);
    expect(summaryOf(written)).toEqual(inconclusive("failed in the probe or the gateway itself"));
  });

  test("its lags run from an endpoint's change to the last request for the old pod, and the first for the new", () => {
    const { gateway, shutdowns } = judge(throughGateway([{ atMs: 12_900, pod: "a" }]));
    expect(gateway).toMatchObject({ routeLagMs: 2800, registerLagMs: 1500 });
    expect(shutdowns.find(({ pod }) => pod === "app-a-1").routeLagMs).toBe(2900);
  });
});

describe("through the user's controller", () => {
  const controller = "ingressclass/nginx";

  test("a pass says that a retry would not be seen", () => {
    const { verdict, proof, gateway } = judge(throughGateway([], { controller }));
    expect([verdict, gateway.rescued]).toEqual(["pass", null]);
    expect(proof.untested).toContainEqual(expect.stringContaining("hid a loss by a retry"));
  });

  test.each([
    ["502", 19_100, 2, "routed-after-close"],
    ["TIMEOUT", 19_100, 20_000, "routed-after-close"],
    ["502", 14_100, 600, "cut-in-flight"],
  ])("its %s at %d ms, after %d ms, is put down to %s", (error, atMs, tookMs, cause) => {
    const { failures } = judge(throughGateway([{ atMs, tookMs, error }], { controller }));
    expect(failures).toEqual([{ cause, basis: "inferred", count: 1 }]);
  });

  test("its lag is at least the time to the last request that met a closed pod, and the advised hook outlasts that", () => {
    const { gateway, findings } = judge(throughGateway([{ atMs: 22_100, tookMs: 2, error: "502" }], { controller }));
    expect(gateway.routeLagMs).toBe(12_000);
    expect(findings[0].fix).toContain("seconds: 15");
  });

  test("a copy cannot pass through it unless every pod stopped, or the user waives that", () => {
    const untested = (trial) => {
      const all = { app: "user", allowUntested: ["drain", "keep-alive"], ...trial };
      const { verdict, untested } = judge(throughGateway([], { controller, trial: all }));
      return [verdict, untested.includes("controller")];
    };
    expect(untested({})).toEqual(["pass", false]);
    expect(untested({ disruption: "delete" })).toEqual(["inconclusive", true]);
    expect(untested({ disruption: "delete", allowUntested: WAIVERS })).toEqual(["pass", true]);
  });

  test("a sample app cannot pass if the controller sent every request to a pod that stayed", () => {
    const written = throughGateway([], { controller, trial: { disruption: "delete" } });
    expect(summaryOf(written)).toEqual(PASS);
    const { probe, app } = written.own;
    const ids = probe.flatMap((it) => (it.type === "start" && it.stream === STREAM.ingress ? it.id : []));
    for (const entry of probe) if (entry.pod && ids.includes(entry.id)) entry.pod = "b-1";
    for (const entry of app) if (ids.includes(entry.id)) entry.id = "another";
    expect(summaryOf(written)).toEqual(inconclusive("a request through the gateway went to a pod that stopped"));
  });

  test("a broken connection to it is a loss", () => {
    expect(judge(throughGateway([{ atMs: 14_100, error: "ECONNRESET" }], { controller })).verdict).toBe("fail");
  });
});

describe("a restart of the gateway", () => {
  function restarted(sent: Sent[] = [], states = [{ deleting: true }, { gone: true }]) {
    const servedByNew = sent.map((it) => ({ ...it, pod: "new" as const }));
    let written = throughGateway(servedByNew, { pod: null, trial: { disruption: "gateway-restart" } });
    for (const entry of written.own.harness) if (entry.type === "injected") entry.victims = [];
    for (const [index, state] of states.entries())
      written = insert(written, "own", "gateway", AT.deletion + 5000 * index, { type: "pod", pod: "old", ...state });
    return written;
  }

  test("passes once its old pod has gone under traffic", () => {
    expect(judge(restarted())).toMatchObject({ verdict: "pass", terminations: 1 });
    expect(summaryOf(restarted([], [{ deleting: true }]))).toEqual(inconclusive("No pod of the gateway was seen"));
    expect(summaryOf(restarted([], []))).toEqual(inconclusive("No pod of the gateway was seen"));
  });

  test("passes for a copy only if the gateway finished a request after its signal", () => {
    const ofCopy = (written: Written) => ({ ...written, trial: { ...written.trial, app: "user" } });
    const lasting = (tookMs: number) => restarted([{ atMs: AT.deletion - 100, workMs: tookMs, tookMs }]);
    expect(summaryOf(ofCopy(lasting(2000)))).toEqual(PASS);
    expect(summaryOf(ofCopy(lasting(150)))).toEqual(inconclusive("the gateway's drain"));
    expect(judge(lasting(150)).proof.untested).toContainEqual(expect.stringContaining("the gateway's drain"));
  });

  test("is the cause of a request that it cuts, and the fix outlasts that request", () => {
    const cut = { atMs: 6100, workMs: 15_000, tookMs: 13_900, error: "CLOSED", log: null };
    const { verdict, findings } = judge(restarted([cut]));
    expect([verdict, findings.map(({ id }) => id)]).toEqual(["fail", ["gateway-restarted"]]);
    expect(findings[0].fix).toContain("graceTimeOut=20s");
  });
});
