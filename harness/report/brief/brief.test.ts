import { describe, expect, test } from "vitest";
import type { RunResult, TrialResult } from "../../model/result.js";
import { renderTerminal } from "../terminal.js";
import { claim, failing, neverReady, passing, run, SIGNAL_IGNORED, stream, usersNginx } from "../testing/results.js";
import { wholeMatrix } from "../testing/whole-matrix.js";
import { namesOf } from "./names.js";

const render = (result: RunResult) => renderTerminal(result, { color: false, folder: "out" });
const unwrapped = (result: RunResult) => render(result).replace(/\s+/g, " ");

const { workload, config } = usersNginx();
const LINT = {
  id: "no-prestop",
  severity: "warning",
  file: "web.yaml",
  line: 14,
  message: "No hook.",
  fix: "Add one.",
};
const usersPass = (changes: Partial<TrialResult> = {}) =>
  passing({ scenario: "web", variant: "patched", config, workload, ...changes });

test("a user's service leads from its verdict to its cause, its fix and its patch", () => {
  const own = {
    workload: { ...workload, lint: [LINT, { ...LINT, id: "single-replica", message: "One pod." }] },
    streams: [stream({ 502: 6, CLOSED: 7 })],
  };
  const drained = { disruption: "drain", command: "npx drainlab verify -f k8s --disruption drain" };
  expect(render(run([usersNginx(own), usersNginx({ ...own, ...drained })]))).toMatchInlineSnapshot(`
    "Variant  Grace  preStop  PID 1           rollout                    drain
    as-is      30s  none     nginx: master…  FAIL (UNEXPECTED) 13 lost  FAIL (UNEXPECTED) 13 lost

    Lost in all: 502 ×12, ECONNRESET ×14.

    as-is · rollout · FAIL · 13 of 300 requests lost over 4 terminations
      Unexpected: expected pass, got fail with cut-in-flight.
      Causes: cut-in-flight ×13.
      cut-in-flight: The server left 13 requests unanswered.

    as-is · drain · FAIL · 13 of 300 requests lost over 4 terminations
      Unexpected: expected pass, got fail with cut-in-flight.
      Causes: cut-in-flight ×13.
      cut-in-flight: The server left 13 requests unanswered.

    Fix for as-is:
      Server: nginx, recognised by its process \`nginx: master process\`.
      SIGTERM is nginx's fast stop, so ask for the graceful one first:
        | lifecycle: { preStop: { exec: { command: [sh, -c, "sleep 5; nginx -s quit"] } } }

    Patch: out/patch.yaml has the changes to the manifests. Try it:
      npx drainlab verify -f k8s --disruption rollout --disruption drain --patch out/patch.yaml

    Lint also finds
      single-replica (warning) at web.yaml:14: One pod.
      Fix: Add one.

    Details: npx drainlab report out --verbose
    0 of 2 trials ended as expected, 2 UNEXPECTED. Verdicts: 2 fail.
    "
  `);
});

test("servers that fail as expected each have their cause and their own fix", () => {
  const trials = ["nginx", "haproxy"].flatMap((scenario) => {
    const server = { id: scenario, name: scenario, by: "its image" };
    return [
      usersNginx({ scenario, variant: "plain", server, expected: "fail", outcome: "expected" }),
      usersPass({ scenario, variant: "fixed", pid1: scenario }),
    ];
  });
  expect(render(run(trials))).toMatchInlineSnapshot(`
    "Scenario  Variant  Grace  preStop  PID 1            Sent  502  ECONNRESET  ECONNREFUSED  Other  Verdict  Expected?
    nginx     plain      30s  none     nginx: master…  1,200    5           3             4      1  FAIL     yes
    nginx     fixed      30s  none     nginx           1,200    0           0             0      0  PASS     yes
    haproxy   plain      30s  none     nginx: master…  1,200    5           3             4      1  FAIL     yes
    haproxy   fixed      30s  none     haproxy         1,200    0           0             0      0  PASS     yes

    Fixes
    1. For nginx/plain:
       Cause: The server left 13 requests unanswered.
       Server: nginx, recognised by its image.
       SIGTERM is nginx's fast stop, so ask for the graceful one first:
         | lifecycle: { preStop: { exec: { command: [sh, -c, "sleep 5; nginx -s quit"] } } }
    2. For haproxy/plain:
       Cause: The server left 13 requests unanswered.
       Server: haproxy, recognised by its image.
       SIGTERM is nginx's fast stop, so ask for the graceful one first:
         | lifecycle: { preStop: { exec: { command: [sh, -c, "sleep 5; nginx -s quit"] } } }

    What the passes prove: nginx/fixed, haproxy/fixed
      Covers: HTTP/1.1.
      Proves: 2 repeats lost nothing. A fault that strikes 4 times in 5 would have shown (95% sure). A rarer one can hide.
      To prove more: --repeat 5 finds a fault that strikes 1 time in 2, 29 finds 1 in 10, 299 finds 1 in 100.
      Not tested: your own ingress.
      Requests: GET /.

    Server   On SIGTERM, by default          Lost  Fix
    nginx    cuts every open request  13 of 1,200  wait, SIGQUIT, keepalive_time
    haproxy  cuts every open request  13 of 1,200  wait, SIGUSR1, idle-close-on-response

    Details: npx drainlab report out --verbose
    4 of 4 trials ended as expected. Verdicts: 2 pass, 2 fail.
    "
  `);
});

test("patches that differ are each named", () => {
  const patch = { file: "drain.yaml", text: "other", isEnough: false };
  expect(unwrapped(run([usersNginx(), usersNginx({ disruption: "drain", patch })]))).toMatch(
    /Patch for as-is under rollout: out\/patch.yaml .* Patch for as-is under drain: out\/drain.yaml .*not enough alone/,
  );
});

describe("what bears on trust is never left to --verbose", () => {
  const firstAttempt = { round: 1, lost: 0, reasons: ["It took too long."] };
  const injectedLag = { routeSeconds: 6, registerSeconds: 0 };
  test.each<[string, TrialResult]>([
    ["Inconclusive: A pod keeps crashing", neverReady()],
    ["Inconclusive: A log is missing", failing({ outcome: "inconclusive", inconclusiveReasons: ["A log is missing"] })],
    ["Warning: It passes only by a waiver", usersPass({ warnings: ["It passes only by a waiver"] })],
    ["Not tested: your own ingress", usersPass()],
    ["The copy leaves out a Job.", usersPass({ workload: { ...workload, notes: ["The copy leaves out a Job"] } })],
    ["Lint still finds: no-prestop", usersPass({ workload: { ...workload, lint: [LINT] } })],
    ["within --max-errors", usersPass({ streams: [stream({ 502: 1 })] })],
    ["signal-ignored (warning): The server", usersPass({ findings: [{ ...SIGNAL_IGNORED, severity: "warning" }] })],
    ["It took too long", usersPass({ firstAttempt })],
    ["It took too long", failing({ firstAttempt })],
    ["Caveat: A log is missing", usersNginx({ caveats: ["A log is missing"] })],
    ["lack some evidence: matrix/shell-pid1.", failing({ caveats: ["A log is missing"] })],
    ["The command failed: it exited with 7", usersPass({ commandExitCode: 7, outcome: "unexpected" })],
    ["A lag was injected", usersPass({ injectedLag })],
  ])("%s", (words, trial) => {
    expect(unwrapped(run([trial, passing({ scenario: "other", proof: null })]))).toContain(words);
  });

  test.each<[string, Partial<RunResult>]>([
    ["power-cut is left out: with drainlab's own engine", { leftOut: wholeMatrix().leftOut }],
    ["and so not tested: cart", { unchanged: { since: "main", services: ["cart"] } }],
    ["interrupted by SIGINT", { complete: false, ending: { kind: "interrupted", signal: "SIGINT", exitCode: 130 } }],
    ["It took too long", { claims: [claim({ firstAttempt })] }],
  ])("%s", (words, changes) => {
    expect(unwrapped(run([passing()], changes))).toContain(words);
  });

  test("a limit of only some passes names them", () => {
    const trials = [usersPass(), usersPass({ disruption: "drain", warnings: ["A probe went."] })];
    expect(render(run(trials))).toContain("Warning: A probe went. (In patched under drain.)");
  });
});

test.each<[string, (trial: TrialResult) => boolean]>([
  ["npm-start", ({ variant }) => variant === "npm-start"],
  ["every variant under poweroff", ({ disruption }) => disruption === "poweroff"],
  ["no-handler, npm-start, each under drain", (it) => /^n/.test(it.variant) && it.disruption === "drain"],
  [
    "grace-too-short; graceful under rollout and drain",
    (it) => it.variant === "grace-too-short" || it.verdict === "pass",
  ],
])("trials are named as %j", (names, isAmong) => {
  const { trials } = wholeMatrix();
  expect(namesOf(trials.filter(isAmong), trials)).toBe(names);
});
