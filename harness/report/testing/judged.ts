/** Whole runs for the page, judged from written-out records. */
import type { JudgedRun } from "../../analysis/run.js";
import { examine, insert, record, type Written } from "../../analysis/testing/record.js";
import { AT, KILLED, NODE, STREAM, timeOf, type Script } from "../../analysis/testing/script.js";
import { budgetFor, timelinesOf } from "../../analysis/timeline/timeline.js";
import type { DisruptionName } from "../../model/disruptions.js";
import { run } from "./results.js";

export function judged(records: Written[]): JudgedRun {
  const budget = budgetFor(records.map(({ trial }) => trial));
  const all = records.map(examine);
  return {
    result: run(all.map(({ result }) => ({ ...result, round: 1, command: "npx drainlab run matrix" }))),
    fixables: new Map(),
    timelines: new Map(all.map(({ result, examined }) => [result.id, timelinesOf(examined, budget)])),
  };
}

const VARIANTS = [
  ...["exit-at-once", "no-handler", "shell-pid1", "npm-start", "init-no-handler", "close-only", "close-with-prestop"],
  ...["prestop-exceeds-grace", "prestop-missing-binary", "grace-too-short", "graceful"],
];

// They come late, where a chart that scrolled sideways would hide them.
const LOSSES = [
  { atMs: 17_000, error: "502", stream: STREAM.ingress },
  { atMs: 17_100, error: "ECONNRESET" },
  ...[17_200, 17_300, 17_400].map((atMs) => ({ atMs, error: "ECONNREFUSED" })),
  { atMs: 17_500, error: "TIMEOUT" },
];

/** Eleven variants under each disruption. All but `graceful` fail, which one trial was not expected to. */
export function wholeMatrix(disruptions: DisruptionName[] = ["rollout", "drain", "poweroff"]): JudgedRun {
  const records = VARIANTS.flatMap((variant) =>
    disruptions.map((disruption) => {
      const isGraceful = variant === "graceful";
      const verdict = isGraceful || (variant === "close-only" && disruption === "drain") ? "pass" : "fail";
      const names = { id: `matrix/${variant}/${disruption}`, variant, disruption };
      const trial: Script["trial"] = { ...names, repeat: 1, expect: { verdict, because: [] } };
      const settings = { preStop: { exec: variant.startsWith("prestop") ? ["/bin/no-such-file"] : ["sleep", "3"] } };
      return record({ trial, settings, ...(!isGraceful && { pod: KILLED, requests: LOSSES }) });
    }),
  );
  return judged(records);
}

/** Ten pods stop 0.6 s apart. Each gets new connections for 2 s after its exit, and one request is refused. */
export function tenPodsStop(): JudgedRun {
  const pods = Array.from({ length: 10 }, (_, index) => ({ pod: `p${index}`, stopMs: AT.deletion + index * 600 }));
  const requests = pods.map(({ stopMs }) => ({ atMs: stopMs + 300, tookMs: 1, error: "ECONNREFUSED" }));
  let written = record({ pod: null, requests, trial: { repeat: 1 }, settings: { replicas: 10, preStop: null } });
  for (const entry of written.own.harness) if (entry.type === "injected") entry.victims = pods.map(({ pod }) => pod);
  for (const atMs of [0, ...pods.map(({ stopMs }) => stopMs + 50)]) {
    const endpoints = [...pods, { pod: "new", stopMs: Infinity }].map(({ pod, stopMs }) => ({
      pod,
      ready: atMs < stopMs,
    }));
    written = insert(written, "own", "kubernetes", atMs, { type: "endpoints", endpoints });
  }
  pods.forEach(({ pod, stopMs }, index) => {
    const address = `10.0.2.${index}`;
    const containers = [{ name: "app", restarts: 0 }];
    const state = { type: "pod", pod, name: `app-${pod}`, node: NODE, address, containers, gone: false };
    const exit = { type: "container-exit", pod, container: "app", code: 0, exitedAtMs: timeOf(1, stopMs + 100) };
    written = insert(written, "own", "kubernetes", 0, { ...state, ready: true, deleting: false });
    written = insert(written, "own", "kubernetes", stopMs, { ...state, ready: false, deleting: true });
    written = insert(written, "own", "kubernetes", stopMs + 100, exit);
    written = insert(written, "own", "conntrack", stopMs + 2100, { type: "connection", port: 41_000 + index, address });
    written = insert(written, "own", "kubernetes", stopMs + 2500, { ...state, deleting: true, gone: true });
  });
  return judged([written]);
}
