import { describe, expect, test } from "vitest";
import { pinningOf } from "../../manifests/pick/pinning.js";
import { damage, insert, record, type Written } from "../testing/record.js";
import { STREAM, under, type Script } from "../testing/script.js";
import { inconclusive, PASS, summaryOf } from "../testing/verdicts.js";

/** Every request through the Service is answered by that pod, or by one that does not say. */
function answeredBy(pod: string | undefined, script: Script): Written {
  const written = record({ ...script, trial: { repeat: 1, ...script.trial } });
  const ids = new Set(
    written.own.probe.flatMap((it) => (it.type === "start" && it.stream === STREAM.service ? it.id : [])),
  );
  const moved = damage(written, "own", "probe", (entries) =>
    entries.map((it) => (it.type === "end" && ids.has(it.id) ? { ...it, pod } : it)),
  );
  return damage(moved, "own", "app", (entries) =>
    entries.map((it) => (it.type === "request" && ids.has(it.id) ? { ...it, id: "another" } : it)),
  );
}

const MISSED = "went to a pod that stopped in repeat 1";

test("a pod that only the ingress path reached shows nothing of the Service", () => {
  expect(summaryOf(answeredBy("b-1", under("delete")))).toEqual(inconclusive(MISSED));
});

describe("a Service with session affinity, whose pods do not sign their answers", () => {
  const workload = { name: "service/shop", notes: [], lint: [], pinnedBy: pinningOf({ sessionAffinity: "ClientIP" }) };
  const serving = (script: Script, pods = ["a-1", "b-1"]) =>
    insert(answeredBy(undefined, { ...script, trial: { ...script.trial, workload } }), "own", "kubernetes", 0, {
      type: "endpoints",
      endpoints: pods.map((pod) => ({ pod, ready: true })),
    });

  test("is untested where the pod that it chose may be one that stayed", () => {
    expect(summaryOf(serving(under("delete")))).toEqual(inconclusive("sessionAffinity: ClientIP"));
    expect(summaryOf(serving({}, ["a-1", "b-1", "c-1"]))).toEqual(inconclusive("Replace every pod"));
  });

  test("passes where every pod stopped", () => {
    expect(summaryOf(serving({}))).toEqual(PASS);
  });

  test("passes where conntrack saw it choose the pod that stopped", () => {
    const addressed = { type: "pod", pod: "a-1", name: "app-a-1", address: "10.0.0.1", containers: [] };
    expect(summaryOf(insert(serving(under("delete")), "own", "kubernetes", 0, addressed))).toEqual(
      inconclusive(MISSED),
    );
    const connected = insert(serving(under("delete")), "own", "conntrack", 9000, {
      type: "connection",
      port: 1,
      address: "10.0.0.1",
    });
    expect(summaryOf(insert(connected, "own", "kubernetes", 0, addressed))).toEqual(PASS);
  });

  test("passes where no stream goes through the Service", () => {
    const written = serving(under("delete"));
    written.trial.traffic.streams[STREAM.service].via = "ingress";
    expect(summaryOf(written)).toEqual(PASS);
  });
});

test.each([
  [{ sessionAffinity: "None", internalTrafficPolicy: "Cluster" }, {}, undefined],
  [{ internalTrafficPolicy: "Local" }, {}, "internalTrafficPolicy: Local"],
  [{ trafficDistribution: "PreferClose" }, {}, "trafficDistribution"],
  [{}, { "service.kubernetes.io/topology-mode": "Auto" }, "topology-aware routing"],
  [{}, { "service.kubernetes.io/topology-mode": "Disabled" }, undefined],
])("%j with the annotations %j pins a client by %s", (spec, annotations, pinning) => {
  expect(pinningOf(spec, annotations)).toBe(pinning);
});
