import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { expectAnswerInView } from "../report/testing/in-view.js";
import { drainlab, kubectl, runFolder } from "../testing/drainlab.js";
import { sampleManifests, WORK } from "../testing/users-cluster.js";

async function tune(settings: object, ...flags: string[]) {
  const run = runFolder();
  onTestFinished(run.remove);
  const file = join(run.folder, "app.json");
  const text = JSON.stringify({ apiVersion: "v1", kind: "List", items: await sampleManifests(settings) });
  writeFileSync(file, text);
  const { exitCode, stdout, stderr } = await drainlab(["tune", "-f", file, "--out", run.out, ...WORK, ...flags]);
  console.log(stdout || stderr);
  expect(readFileSync(file, "utf8")).toBe(text);
  const result = JSON.parse(readFileSync(join(run.out, "tune.json"), "utf8"));
  await expectAnswerInView(join(run.out, "report.html"));
  return { ...run, file, exitCode, stdout, result, patchFile: join(run.out, "patch.yaml") };
}

describe.skipIf(inject("noCluster"))("tune", () => {
  test("sizes the hook to a route lag, and its patch passes where the workload fails", async () => {
    const { exitCode, result, folder, file, patchFile } = await tune({ onSignal: "finish" }, "--route-lag", "6s");
    expect(exitCode).toBe(0);
    const { preStopSeconds, graceSeconds } = result.recommendation;
    expect(preStopSeconds).toBeGreaterThanOrEqual(6);
    expect(preStopSeconds).toBeLessThanOrEqual(10);
    expect(graceSeconds).toBe(30 + preStopSeconds);
    expect(result.trials.at(-1)).toMatchObject({ verdict: "pass", repeats: 10 });

    const kustomization = { resources: ["app.json"], patches: [{ path: "out/patch.yaml" }] };
    writeFileSync(join(folder, "kustomization.yaml"), JSON.stringify(kustomization));
    const built = (await kubectl("kustomize", folder)).split("\n---\n").map((document) => parse(document));
    const [container] = built.find(({ kind }) => kind === "Deployment").spec.template.spec.containers;
    expect(container.lifecycle).toEqual({ preStop: { sleep: { seconds: preStopSeconds } } });

    const check = runFolder();
    onTestFinished(check.remove);
    const flags = ["--patch", patchFile, "--route-lag", "6s", "--out", check.out, ...WORK];
    const verified = await drainlab(["verify", "-f", file, ...flags]);
    console.log(verified.stdout);
    expect(check.result().trials.map(({ id, verdict }) => `${id} ${verdict}`)).toEqual([
      "app/as-is/rollout fail",
      "app/as-is/drain fail",
      "app/patched/rollout pass",
      "app/patched/drain pass",
    ]);
    for (const report of ["report.html", "report.md", "junit.xml"])
      expect(readFileSync(join(check.out, report), "utf8")).toContain("learned of endpoint changes 6 s late");
    await expectAnswerInView(join(check.out, "report.html"));
  });

  test("needs only a short hook with no lag, and lowers the grace period to the longest request", async () => {
    const { exitCode, result } = await tune({ onSignal: "finish" }, "--longest-request", "2s");
    expect(exitCode).toBe(0);
    expect(result.recommendation.preStopSeconds).toBeLessThanOrEqual(4);
    expect(result.recommendation.graceSeconds).toBeLessThan(20);
  });

  test("recommends nothing where a shell is PID 1", async () => {
    const { exitCode, result, patchFile, out } = await tune({ pid1: "shell", graceSeconds: 8 });
    expect([exitCode, result.recommendation, result.patch, existsSync(patchFile)]).toEqual([1, null, null, false]);
    expect(result.reason).toContain("PID 1");
    expect((await drainlab(["report", out])).exitCode).toBe(1);
    expect(readFileSync(join(out, "junit.xml"), "utf8")).toMatch(/<failure [^>]*PID 1/);
  });

  test("mends the ingress path of a server that exits at once, and says what the app must do", async () => {
    const lags = ["--route-lag", "2s", "--register-lag", "4s"];
    const { exitCode, result } = await tune({ onSignal: "exit" }, ...lags);
    expect([exitCode, result.outcome]).toEqual([1, "partial"]);
    expect(result.recommendation.minReadySeconds).toBe(5);
    const lost = (via, connection) =>
      result.paths.find((it) => it.via === via && it.connection === connection).after.lost;
    expect(lost("ingress", "fresh")).toBe(0);
    expect(lost("service", "keep-alive")).toBeGreaterThan(0);
    expect(result.remaining.find(({ id }) => id === "cut-in-flight").fix).toContain("Connection: close");
  });
});
