/** The verdicts and fixes of a real run of `npm start`, written out, with a trial that is left out. */
import type { Finding, RunResult, TrialResult } from "../../model/result.js";
import { failing, passing, recovery, run, stream } from "./results.js";

const finding = (id: Finding["id"], ...lines: string[]): Finding => ({
  id,
  severity: "error",
  message: "What happened.",
  fix: lines.join("\n"),
});

export const wait = (seconds: number): string =>
  `lifecycle: { preStop: { sleep: { seconds: ${seconds} } } } # in the container, to outlast the routes`;
export const grace = (seconds: number): string => `terminationGracePeriodSeconds: ${seconds} # in the pod's spec`;

type Fix = (timing: string[]) => Finding;

const handler: Fix = (timing) =>
  finding(
    "cut-in-flight",
    "On SIGTERM, finish every request. close() alone never ends a busy kept-alive connection, so tell clients to:",
    "let stopping = false;",
    'process.on("SIGTERM", () => { stopping = true; setTimeout(() => server.close(() => process.exit(0)), 3000); });',
    'if (stopping) response.setHeader("connection", "close"); // before each answer',
    ...timing,
  );
const pid1: Fix = (timing) =>
  finding("signal-ignored", "Make the server PID 1:", 'command: ["node", "server.js"]', ...timing);
const time: Fix = (timing) => finding("sigkill", "Leave time for the hook and then the longest request:", ...timing);
const hook: Fix = (timing) =>
  finding(
    "hook-failed",
    "Check that the hook can run in the image and ends in time. To wait, this one needs no program:",
    ...timing,
  );
const listen: Fix = (timing) => finding("routed-after-close", "Keep listening until the routes have gone:", ...timing);
const DRAIN_FIRST = finding(
  "endpoints-stayed-ready",
  "Drain the node before it powers off: kubectl drain NODE --ignore-daemonsets",
);

const DISRUPTIONS = ["rollout", "drain", "poweroff"] as const;

/** Each variant's fixes, its grace period under each disruption, and under how many of those it needs a hook. */
const VARIANTS: [string, Fix[], number[], number][] = [
  ["exit-at-once", [handler], [23, 17, 17], 1],
  ["no-handler", [handler], [17, 18, 17], 0],
  ["shell-pid1", [pid1], [17, 18, 17], 0],
  ["npm-start", [pid1], [22, 22, 17], 2],
  ["init-no-handler", [handler], [23, 22, 17], 2],
  ["close-only", [handler], [22, 22, 17], 2],
  ["close-with-prestop", [handler], [20, 20, 20], 0],
  ["prestop-exceeds-grace", [time], [32, 32, 32], 0],
  ["prestop-missing-binary", [hook, handler], [22, 22, 22], 3],
  ["grace-too-short", [time], [17, 17, 17], 0],
];

export function wholeMatrix(): RunResult {
  const streams = [stream({ 502: 48, ECONNRESET: 5, ECONNREFUSED: 36, TIMEOUT: 2 })];
  const lost = (changes: Partial<TrialResult>): TrialResult =>
    failing({ streams, recoveries: changes.disruption === "poweroff" ? [recovery()] : [], ...changes });
  const broken = VARIANTS.flatMap(([variant, fixes, graces, hooks]) =>
    DISRUPTIONS.map((disruption, index) => {
      const timing = [...(index < hooks ? [wait(5)] : []), grace(graces[index] ?? 0)];
      const last = disruption === "poweroff" ? [DRAIN_FIRST] : index < hooks ? [listen(timing)] : [];
      return lost({ variant, disruption, findings: [...fixes.map((fix) => fix(timing)), ...last] });
    }),
  );
  const graceful = [
    passing(),
    passing({ disruption: "drain" }),
    lost({ variant: "graceful", disruption: "poweroff", findings: [DRAIN_FIRST] }),
  ];
  const reason =
    "with drainlab's own engine or the packages node image, machines have stopped dead in that step. " +
    "On a machine that you can lose, run it with --variant graceful --disruption power-cut.";
  const place = { scenario: "shutdown-matrix", variant: "graceful", disruption: "power-cut" } as const;
  return run([...broken, ...graceful], { leftOut: [{ id: Object.values(place).join("/"), ...place, reason }] });
}
