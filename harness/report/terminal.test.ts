import { stripVTControlCharacters } from "node:util";
import fc from "fast-check";
import stringWidth from "string-width";
import { describe, expect, test } from "vitest";
import { STEPS } from "../model/disruptions.js";
import type { RunResult } from "../model/result.js";
import { renderTerminal } from "./terminal.js";
import { awkwardText, runSaying, SEEDED } from "./testing/awkward-text.js";
import { claim, failing, neverReady, passing, recovery, run, stream, usersNginx } from "./testing/results.js";

const render = (result: RunResult) => renderTerminal(result, { color: false });
const verbose = (result: RunResult) => renderTerminal(result, { color: false, verbose: true });
const tableOf = (result: RunResult) => /^.*Expected\?(\n.+)+/m.exec(render(result))![0].split("\n");

test("by default: the table, what did not end as expected, each fix, and what a pass proves", () => {
  const result = run([neverReady(), failing(), passing()]);
  expect(renderTerminal(result, { color: false, folder: "reports/a run" })).toMatchInlineSnapshot(`
    "Variant     Grace  preStop  PID 1   Sent  502  ECONNRESET  ECONNREFUSED  Other  Verdict       Expected?
    crashes       20s  sleep 3  node       0    0           0             0      0  INCONCLUSIVE  unknown
    shell-pid1     8s  none     shell  1,200    5           3             4      1  FAIL          yes
    graceful      20s  sleep 3  node   1,200    0           0             0      0  PASS          yes

    crashes · rollout · INCONCLUSIVE · no requests counted
      Inconclusive: A pod keeps crashing. Its last log lines:
        | Error: no config
        |     at main (server.js:3)

    Fix for shell-pid1:
      command: ["node", "server.js"]

    What the pass proves: graceful
      Covers: HTTP/1.1.
      Proves: 2 repeats lost nothing. A fault that strikes 4 times in 5 would have shown (95% sure). A rarer one can hide.
      To prove more: --repeat 5 finds a fault that strikes 1 time in 2, 29 finds 1 in 10, 299 finds 1 in 100.
      Not tested: your own ingress.

    Details: npx drainlab report 'reports/a run' --verbose
    2 of 3 trials ended as expected, 1 inconclusive. Verdicts: 1 pass, 1 fail, 1 inconclusive.
    "
  `);
});

test("--verbose has every trial, and how the run went", () => {
  expect(verbose(run([neverReady(), failing(), passing()]))).toMatchInlineSnapshot(`
    "shell-pid1 · rollout · FAIL · 13 of 1,200 requests lost over 4 terminations
      Causes: killed ×8, routed-after-close ×5 (inferred).
      signal-ignored: The server never saw SIGTERM: PID 1 is \`sh -c\`.
      Fix: command: ["node", "server.js"]
      Longest outage, with every request of a stream failing: 40 ms.
      Lost: service fresh: ECONNREFUSED ×4, TIMEOUT ×1 · service keep-alive: CLOSED ×2, ECONNRESET ×1
            proxy keep-alive: 502 ×5

    graceful · rollout · PASS · 0 of 1,200 requests lost over 4 terminations
      Covers: HTTP/1.1.
      Tested: 14 requests in flight at the signal, the longest taking 2 s.
      Proves: 2 repeats lost nothing. A fault that strikes 4 times in 5 would have shown (95% sure). A rarer one can hide.
      To prove more: --repeat 5 finds a fault that strikes 1 time in 2, 29 finds 1 in 10, 299 finds 1 in 100.
      Not tested: your own ingress.

    crashes · rollout · INCONCLUSIVE · no requests counted
      Inconclusive: A pod keeps crashing. Its last log lines:
        | Error: no config
        |     at main (server.js:3)

    How it ran
      Started 2026-01-05 10:20 UTC and took 3 min 12 s.
      Kubernetes v1.34.3, runtime containerd://2.2.0, kube-proxy iptables, CNI kindnet.
      3 nodes on 2 cores, engine docker, node image kindest/node:v1.34.3.
      1 round of 3 trials side by side, at up to 230 requests a second.
      At worst the probe was 41 ms behind its schedule, and an undisrupted control pod answered 120 ms late.
      Trials side by side affect each other's counts. --serial runs each alone.

    Variant     Grace  preStop  PID 1   Sent  502  ECONNRESET  ECONNREFUSED  Other  Verdict       Expected?
    crashes       20s  sleep 3  node       0    0           0             0      0  INCONCLUSIVE  unknown
    shell-pid1     8s  none     shell  1,200    5           3             4      1  FAIL          yes
    graceful      20s  sleep 3  node   1,200    0           0             0      0  PASS          yes

    ECONNRESET also counts CLOSED (closed with no answer), as Node's client does. The details split them.

    2 of 3 trials ended as expected, 1 inconclusive. Verdicts: 1 pass, 1 fail, 1 inconclusive.
    "
  `);
});

test("colour adds nothing but emphasis", () => {
  const result = run([failing({ outcome: "unexpected" }), neverReady(), passing()]);
  const coloured = renderTerminal(result, { color: true });
  expect(coloured).toContain("\x1b[31mFAIL");
  expect(stripVTControlCharacters(coloured)).toBe(render(result));
});

test("the table of eleven variants fits the first screen, with its settings", () => {
  const config = { ...failing().config, preStop: { exec: ["/usr/local/bin/missing-program", "3"] } };
  const trials = [...Array(10).fill(failing({ variant: "prestop-missing-binary", config })), neverReady()];
  const screen = render(run(trials)).split("\n").slice(0, 24);
  expect(screen).toContainEqual(expect.stringMatching(/^Variant .*preStop/));
  expect(Math.max(...screen.map((line) => stringWidth(line)))).toBeLessThanOrEqual(120);
});

test("settings give way to long names, PID 1 last", () => {
  expect(tableOf(run([failing({ variant: "x".repeat(45) })]))[0]).toMatch(/^Variant +PID 1 +Sent/);
  expect(tableOf(run([failing({ variant: "x".repeat(50) })]))[0]).toMatch(/^Variant +Sent/);
});

test("a user's PID 1 is shown where it was seen, and has no column if it never was", () => {
  const unseen = usersNginx({ variant: "patched", pid1: undefined });
  const [, seenRow, unseenRow] = tableOf(run([usersNginx(), unseen]));
  expect(seenRow).toContain(" nginx: master process n… ");
  expect(unseenRow).toMatch(/ none +- /);
  expect(tableOf(run([unseen]))[0]).not.toContain("PID 1");
});

test("the scenario is shown where it tells rows apart", () => {
  const result = run([failing(), failing({ scenario: "quick" })]);
  expect(tableOf(result)[2]).toMatch(/^quick +shell-pid1/);
  expect(render(result)).toContain("Fix for matrix/shell-pid1, quick/shell-pid1:");
  expect(verbose(result)).toContain("quick · shell-pid1 · rollout · FAIL");
});

test("wide characters keep the columns in line", () => {
  const [, first, second] = tableOf(run([failing({ variant: "世界" }), failing()]));
  expect(stringWidth(first!)).toBe(stringWidth(second!));
});

test("a run that ended before it had anything", () => {
  const result = run([], { complete: false, ending: null, cluster: null, rounds: [], durationMs: null });
  expect(render(result)).toMatch(/^The run did not record its end.*\nIncomplete run\. No trials ran\.\n$/);
  expect(verbose(result)).toMatch(/^How it ran\n {2}Started .* UTC\.\n\n.*\nIncomplete run\. No trials ran\.\n$/);
});

test("no text gets a control character through, or adds a row to the table", () => {
  fc.assert(
    fc.property(awkwardText, (text) => {
      expect(render(runSaying(text))).not.toMatch(/(?!\n)\p{Cc}|\u202e/u);
      expect(verbose(runSaying(text))).not.toMatch(/(?!\n)\p{Cc}|\u202e/u);
      expect(tableOf(runSaying(text))).toHaveLength(4);
      expect(render(runSaying(text, "drain"))).not.toMatch(/(?!\n)\p{Cc}|\u202e/u);
    }),
    SEEDED,
  );
});

describe("under several disruptions", () => {
  const tablesOf = (trials) => render(run(trials)).match(/^(Scenario +)?Variant .*(\n.+)+/gm)!;
  const widest = (text) => Math.max(...text.split("\n").map((line) => stringWidth(line)));

  test("each has a column, whose text tells every outcome apart", () => {
    const trials = [
      failing(),
      failing({ disruption: "drain", outcome: "inconclusive" }),
      passing({ outcome: "unexpected" }),
      neverReady({ disruption: "drain" }),
      failing({ variant: "killed-idle", streams: [stream()] }),
    ];
    expect(tablesOf(trials).join()).toMatchInlineSnapshot(`
      "Variant      Grace  preStop  PID 1  rollout              drain
      shell-pid1      8s  none     shell  FAIL 13 lost         FAIL (cause unsure) 13 lost
      graceful       20s  sleep 3  node   PASS (UNEXPECTED)    -
      crashes        20s  sleep 3  node   -                    INCONCLUSIVE
      killed-idle     8s  none     shell  FAIL signal-ignored  -"
    `);
  });

  test("a cell names its errors if there is room", () => {
    const trials = [failing({ streams: [stream({ 502: 1, CLOSED: 2 })] }), passing({ disruption: "drain" })];
    expect(tablesOf(trials).join()).toContain("FAIL 3 lost: 502 ×1, ECONNRESET ×2");
  });

  test("eleven variants under four fit one table, with their errors and the advice", () => {
    const streams = [stream({ 502: 120, CLOSED: 14, ECONNREFUSED: 118, TIMEOUT: 12 })];
    const trials = ["rollout", "drain", "poweroff", "drain+poweroff"].flatMap((disruption) =>
      Array.from({ length: 11 }, (_, index) =>
        failing({ variant: `prestop-missing-bin-${index}`, disruption, streams, recoveries: [recovery()] }),
      ),
    );
    const screen = render(run(trials));
    expect(screen).toMatch(
      /^Variant .* rollout +drain +poweroff +drain\+poweroff\n[^]*Lost in all: 502 ×5,280, ECONNRESET ×616,[^]*Drain the node first/m,
    );
    expect(widest(screen)).toBeLessThanOrEqual(120);
  });

  test("every trial has one cell, in tables that fit", () => {
    const names = fc.record({
      scenario: fc.constantFrom("matrix", "quick"),
      variant: fc.constantFrom("a", "b".repeat(40)),
      disruption: fc.constantFrom(...STEPS),
    });
    const property = fc.property(
      fc.uniqueArray(names, { selector: JSON.stringify, minLength: 5, maxLength: 20 }),
      (all) => {
        const tables = tablesOf(all.map(failing)).join("\n");
        expect(tables.match(/FAIL 13 lost/g)).toHaveLength(all.length);
        expect(widest(tables)).toBeLessThanOrEqual(120);
      },
    );
    fc.assert(property, SEEDED);
  });
});

test("a claim that surprised or was not checked comes with its evidence", () => {
  const claims = [
    claim(),
    claim({ id: "two-tracks", expected: true, outcome: "unexpected" }),
    claim({ id: "stuck-on-runtime", holds: null, expected: "any", evidence: "It timed out.\nA pod's line" }),
  ];
  const rounds = [{ ...run([]).rounds[0], claims: 2 }];
  expect(render(run([], { claims, rounds, cluster: null }))).toMatchInlineSnapshot(`
    "Claim                 On this cluster  Expected?
    long-hook-no-sigterm  FALSE            yes
    two-tracks            FALSE            NO
    stuck-on-runtime      NOT CHECKED      yes (any)

    stuck-on-runtime · NOT CHECKED
      Claim: A hook that outlasts the grace period keeps SIGTERM from the process.
      Why not: It timed out.
        | A pod's line

    two-tracks · FALSE
      Unexpected: this is usually true.
      Claim: A hook that outlasts the grace period keeps SIGTERM from the process.
      Evidence: SIGTERM came after 5.2 s.

    2 of 3 claims ended as expected, 1 UNEXPECTED. Answers: 2 false, 1 not checked.
    "
  `);
});
