import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, inject, test } from "vitest";
import { isCause } from "../analysis/testing/verdicts.js";
import { pathOf } from "../model/paths.js";
import { readRecorded } from "../record/reader.js";
import { readRun } from "../record/run-reader.js";
import { expectCausesFound } from "../testing/causes.js";
import { drainlab, namespacesOfRuns, runFolder } from "../testing/drainlab.js";

describe.skipIf(inject("noCluster"))("the shutdown matrix under a rollout", () => {
  const run = runFolder();
  let ended;
  beforeAll(async () => {
    ended = await drainlab(["run", "--disruption", "rollout", "--out", run.out]);
    console.log(ended.stdout, ended.stderr);
  });
  afterAll(run.removeAfterSuite);

  const lost = (variant, error?) =>
    run
      .trial(variant)
      .streams.reduce((sum, { sent, ok, errors }) => sum + (error ? (errors[error] ?? 0) : sent - ok), 0);
  const findings = (variant) =>
    run
      .trial(variant)
      .findings.map(({ id }) => id)
      .filter((id) => !isCause(id));

  test("ends as expected, reports it and leaves nothing behind", async () => {
    expect(run.result().trials.filter(({ outcome }) => outcome !== "expected")).toEqual([]);
    expect(run.result()).toMatchObject({ complete: true, exitCode: 0, cluster: { kubernetesVersion: "v1.34.3" } });
    expect(ended.exitCode).toBe(0);
    expect(ended.stdout).toMatch(/Variant .* 502 +ECONNRESET +ECONNREFUSED +Other +Verdict/);
    expect(readFileSync(join(run.out, "report.md"), "utf8")).toContain("graceful");
    expect(await namespacesOfRuns()).toEqual({});
  });

  test("graceful loses nothing, with requests in flight on kept-alive connections", () => {
    const { verdict, terminations, proof } = run.trial("graceful");
    expect({ verdict, terminations, lost: lost("graceful") }).toEqual({ verdict: "pass", terminations: 4, lost: 0 });
    expect(proof.inFlightAtSignal).toBeGreaterThanOrEqual(terminations);
    expect(proof.untested).toEqual(["your own ingress or load balancer"]);
  });

  test("every variant that expects to fail loses requests", () => {
    const broken = run.result().trials.filter(({ expected }) => expected === "fail");
    expect(broken).toHaveLength(9);
    expect(broken.filter(({ variant }) => lost(variant) === 0)).toEqual([]);
  });

  test("exit-at-once shows 502s, true resets and plain closes", () => {
    for (const error of ["502", "ECONNRESET", "CLOSED"]) expect(lost("exit-at-once", error), error).toBeGreaterThan(0);
  });

  test("the findings name what is wrong, and nothing else", () => {
    expect(findings("shell-pid1")).toEqual(["signal-ignored", "sigkill"]);
    expect(findings("no-handler")).toEqual(["signal-ignored", "sigkill"]);
    expect(findings("prestop-missing-binary")).toEqual(["hook-failed"]);
    for (const variant of ["exit-at-once", "init-no-handler", "graceful"]) expect(findings(variant)).toEqual([]);
  });

  test("the failures have their causes, and each cause its finding", async () => {
    await expectCausesFound(run.out);
    for (const { causes, findings } of run.result().trials) {
      expect(
        findings
          .map(({ id }) => id)
          .filter(isCause)
          .sort(),
      ).toEqual(Object.keys(causes).sort());
    }
  });

  test("each of graceful's shutdowns is measured to the millisecond, with its hook", () => {
    const { shutdowns } = run.trial("graceful");
    expect(shutdowns).toHaveLength(4);
    for (const shutdown of shutdowns) {
      const { hookStartMs, hookEndMs, signalMs, listenerClosedMs, exitMs, goneMs } = shutdown;
      expect(Object.values(shutdown)).not.toContain(null);
      expect(shutdown).toMatchObject({ exitCode: 0, graceMs: 30_000, slackMs: 30_000 - exitMs, toTheSecond: [] });
      const times = [hookStartMs, hookEndMs, listenerClosedMs, exitMs, goneMs];
      expect(times).toEqual(times.toSorted((a, b) => a - b));
      expect(signalMs).toBeGreaterThanOrEqual(3000);
    }
  });

  test("`report` gives the same results from the record", async () => {
    const { stdout } = await drainlab(["report", run.out, "--json", "--out", join(run.folder, "again")]);
    expect(JSON.parse(stdout)).toEqual(run.result());
  });

  test("the probe's requests agree with the logs of the apps and of nginx", async () => {
    const record = join(run.out, "record");
    const { trials, rounds } = await readRun(record);
    const places = rounds.flatMap((round) => round.trials);
    expect(places).toHaveLength(11);

    for (const { id, folder } of places) {
      const { probe, app, nginx } = await readRecorded(record, folder);
      const { variant, traffic } = trials.find((trial) => trial.id === id);
      const starts = probe.filter(({ type }) => type === "start");
      const errors = new Map(probe.filter(({ type }) => type === "end").map((end) => [end.id, end.error]));
      const ids = (entries) => entries.map((entry) => entry.id).sort();

      const sent = run.trial(variant).streams.reduce((sum, stream) => sum + stream.sent, 0);
      expect(starts.filter(({ phase }) => phase !== "warm-up").length, id).toBe(sent);

      expect(ids(nginx), id).toEqual(
        ids(starts.filter(({ stream }) => pathOf(traffic.streams[stream]).proxy !== "none")),
      );
      expect(
        nginx.filter((line) => `${line.status}` !== (errors.get(line.id) ?? "200")),
        id,
      ).toEqual([]);

      // A failed request may or may not have reached a pod. Every other did, and none did twice.
      const logged = ids(app.filter(({ type }) => type === "request"));
      expect(new Set(logged).size, id).toBe(logged.length);
      const answered = ids(starts.filter((start) => !errors.get(start.id)));
      expect(
        logged.filter((request) => !errors.get(request)),
        id,
      ).toEqual(answered);
    }
  });
});
