/** Diagnoses real rollouts blind, and compares the answer with what the full record of each observed. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, inject, test } from "vitest";
import { agreementIn } from "../../diagnose/testing/agreement.js";
import { recordRealLogs } from "../../diagnose/testing/real-logs.js";
import { drainlab, runFolder, succeed } from "../../testing/drainlab.js";

const BROKEN = ["exit-at-once", "close-only", "shell-pid1", "grace-too-short", "no-readiness-probe"];
const sum = (values) => values.reduce((total, value) => total + value, 0);

describe.skipIf(inject("noCluster")).each(["traefik", "nginx"])("from the log of %s", (gateway) => {
  const { folder, removeAfterSuite } = runFolder();
  beforeAll(() => recordRealLogs(gateway, folder));
  afterAll(removeAfterSuite);

  async function scoreOf(evidence) {
    const all = await Promise.all(BROKEN.map((name) => agreementIn(join(folder, name), evidence)));
    const [failed, agreed, wrong] = [({ pairs }) => pairs.length, (it) => it.agreed, (it) => it.wrong].map((of) =>
      sum(all.map(of)),
    );
    console.log(gateway, evidence, { failed, agreed, wrong });
    return { all, agreed: agreed / failed, wrong: wrong / failed };
  }

  test("with the events and the manifests, nine causes in ten agree, and the lag is within 1 s", async () => {
    const { all, agreed, wrong } = await scoreOf({});
    expect(agreed).toBeGreaterThanOrEqual(0.9);
    expect(wrong).toBeLessThan(0.02);
    for (const { incident, pairs, lagSeconds } of all) {
      expect(pairs.length).toBeGreaterThan(0);
      expect(incident).toMatchObject({ failed: pairs.length, routeLagIs: "measured" });
      expect(Math.abs(incident.routeLagSeconds - lagSeconds)).toBeLessThanOrEqual(1);
    }
  });

  test.each([{ manifests: false }, { manifests: false, events: false }])(
    "with %o, it names both causes that fit a kill",
    async (evidence) => {
      const { all, wrong } = await scoreOf(evidence);
      expect(wrong).toBeLessThan(0.02);
      const killed = all.flatMap(({ pairs }) => pairs).filter(({ seen }) => seen === "killed");
      expect(killed.length).toBeGreaterThan(0);
      for (const { candidates } of killed)
        expect(candidates).toEqual(expect.arrayContaining(["cut-in-flight", "killed"]));
    },
  );

  test("a clean rollout has stops, and nothing to blame on them", async () => {
    const { incident } = await agreementIn(join(folder, "graceful"));
    expect(incident).toMatchObject({ failed: 0, rescued: 0, causes: {} });
    expect(incident.pods.filter(({ stopped }) => stopped)).toHaveLength(4);
  });

  // Each case runs once, from one of the two logs.
  const REPRODUCED = {
    traefik: [
      ["exit-at-once", "sample"],
      ["shell-pid1", "manifests"],
      ["no-readiness-probe", "manifests"],
    ],
    nginx: [
      ["close-only", "sample"],
      ["grace-too-short", "manifests"],
    ],
  };
  test.each(REPRODUCED[gateway])(
    "the scenario for %s, with the %s, fails alike and has a fix that passes",
    async (name, workload) => {
      const within = (file) => join(folder, name, file);
      const given = [
        "--access-log",
        within("access.log"),
        "--events",
        within("events.json"),
        ...(workload === "sample" ? [] : ["-f", within("k8s")]),
      ];
      const { causes, reproduction } = JSON.parse(
        await succeed(["diagnose", ...given, "--out", within("incident"), "--json"]),
      );
      expect(reproduction).toMatchObject({ workload, cause: Object.keys(causes)[0] });

      const seconds = /takes about (\d+) s/.exec(reproduction.notes.join())?.[1];
      const slow = seconds ? ["--slow-path", `/work?ms=${seconds}000`] : [];
      const { exitCode, stdout, stderr } = await drainlab([
        "run",
        reproduction.file,
        ...slow,
        "--out",
        within("again"),
      ]);
      expect(exitCode, stdout + stderr).toBe(0);
      const [broken, fixed] = JSON.parse(readFileSync(within("again/result.json"), "utf8")).trials;
      const [[main]] = Object.entries(broken.causes).sort((a, b) => b[1] - a[1]);
      console.log(gateway, name, workload, causes, broken.causes);
      expect([broken.verdict, main, fixed.verdict]).toEqual(["fail", reproduction.cause, "pass"]);
    },
  );
});
