import { stripVTControlCharacters } from "node:util";
import fc from "fast-check";
import stringWidth from "string-width";
import { describe, expect, test } from "vitest";
import { STEPS } from "../model/disruptions.js";
import type { RunResult } from "../model/result.js";
import { renderTerminal } from "./terminal.js";
import { awkwardText, runSaying, SEEDED } from "./testing/awkward-text.js";
import { claim, failing, neverReady, passing, recovery, run, stream } from "./testing/results.js";

const render = (result: RunResult) => renderTerminal(result, { color: false });
const tableOf = (result: RunResult) => /^.*Expected\?(\n.+)+/m.exec(render(result))![0].split("\n");

test("the whole report", () => {
  expect(render(run([neverReady(), failing(), passing()]))).toMatchInlineSnapshot(`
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
      Proves: after 2 clean repeats, the chance that one loses a request is below 78%, with 95% confidence.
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

test("the table of eleven variants fits the last screen, with its settings", () => {
  const config = { ...failing().config, preStop: { exec: ["/usr/local/bin/missing-program", "3"] } };
  const trials = [...Array(10).fill(failing({ variant: "prestop-missing-binary", config })), neverReady()];
  const screen = render(run(trials)).split("\n").slice(-24);
  expect(screen).toContainEqual(expect.stringMatching(/^Variant .*preStop/));
  expect(Math.max(...screen.map((line) => stringWidth(line)))).toBeLessThanOrEqual(120);
});

test("settings give way to long names", () => {
  expect(tableOf(run([failing({ variant: "x".repeat(50) })]))[0]).toMatch(/^Variant +Sent/);
});

test("the scenario is shown where it tells rows apart", () => {
  const result = run([failing(), failing({ scenario: "quick" })]);
  expect(tableOf(result)[2]).toMatch(/^quick +shell-pid1/);
  expect(render(result)).toContain("quick · shell-pid1 · rollout · FAIL");
});

test("wide characters keep the columns in line", () => {
  const [, first, second] = tableOf(run([failing({ variant: "世界" }), failing()]));
  expect(stringWidth(first!)).toBe(stringWidth(second!));
});

test("a run that ended before it had anything", () => {
  const result = run([], { complete: false, ending: null, cluster: null, rounds: [], durationMs: null });
  expect(render(result)).toMatch(/^How it ran\n {2}Started .* UTC\.\n\n.*\nIncomplete run\. No trials ran\.\n$/);
});

test("no text gets a control character through, or adds a row to the table", () => {
  fc.assert(
    fc.property(awkwardText, (text) => {
      expect(render(runSaying(text))).not.toMatch(/(?!\n)\p{Cc}|\u202e/u);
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
    ];
    expect(tablesOf(trials).join()).toMatchInlineSnapshot(`
      "Variant     Grace  preStop  PID 1  rollout        drain
      shell-pid1     8s  none     shell  FAIL 5/3/4/1   FAIL? 5/3/4/1
      graceful      20s  sleep 3  node   PASS! 0/0/0/0  -
      crashes       20s  sleep 3  node   -              INCONCLUSIVE"
    `);
  });

  test("eleven variants under four fit the last screen, with the advice", () => {
    const streams = [stream({ 502: 120, CLOSED: 14, ECONNREFUSED: 118, TIMEOUT: 12 })];
    const trials = ["rollout", "drain", "poweroff", "drain+poweroff"].flatMap((disruption) =>
      Array.from({ length: 11 }, (_, index) =>
        failing({ variant: `prestop-missing-bin-${index}`, disruption, streams, recoveries: [recovery()] }),
      ),
    );
    const screen = render(run(trials)).split("\n").slice(-24).join("\n");
    expect(screen).toMatch(/^Variant +rollout +drain +poweroff +drain\+poweroff\n[^]*Drain the node first/m);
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
        expect(tables.match(/FAIL 5\/3\/4\/1/g)).toHaveLength(all.length);
        expect(widest(tables)).toBeLessThanOrEqual(120);
      },
    );
    fc.assert(property, SEEDED);
  });
});

test("claims come with their evidence, the surprising ones last", () => {
  const claims = [
    claim({ id: "two-tracks", expected: true, outcome: "unexpected" }),
    claim({ id: "stuck-on-runtime", holds: null, expected: "any", evidence: "It timed out.\nA pod's line" }),
  ];
  const rounds = [{ ...run([]).rounds[0], claims: 2 }];
  expect(render(run([], { claims, rounds, cluster: null }))).toMatchInlineSnapshot(`
    "stuck-on-runtime · NOT CHECKED
      Claim: A hook that outlasts the grace period keeps SIGTERM from the process.
      Why not: It timed out.
        | A pod's line

    two-tracks · FALSE
      Unexpected: this is usually true.
      Claim: A hook that outlasts the grace period keeps SIGTERM from the process.
      Evidence: SIGTERM came after 5.2 s.

    How it ran
      Started 2026-01-05 10:20 UTC and took 3 min 12 s.
      1 round of claims.
      At worst the probe was 41 ms behind its schedule, and an undisrupted control pod answered 120 ms late.

    Claim             On this cluster  Expected?
    two-tracks        FALSE            NO
    stuck-on-runtime  NOT CHECKED      yes (any)

    1 of 2 claims ended as expected, 1 UNEXPECTED. Answers: 1 false, 1 not checked.
    "
  `);
});
