import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, inject, test } from "vitest";
import { drainlab, runFolder } from "../testing/drainlab.js";
import { containerPatch } from "../testing/patches.js";
import { serverFile, webServers } from "../testing/servers/image.js";
import { canBuildServers } from "../testing/users-cluster.js";

const NGINX = ["/usr/sbin/nginx", "-e", "stderr", "-c", "/config/nginx.conf"];
const SERVERS = {
  "nginx-sigterm": { command: NGINX },
  "nginx-sigquit": { command: NGINX, image: "localhost/web-servers:sigquit" },
  "go-shutdown": { command: ["/go-server"] },
  "go-return": { command: ["/go-server", "return"] },
  gunicorn: { command: ["python3", "-m", "gunicorn", "--bind=:8080", "apps:wsgi"] },
  uvicorn: {
    command: [
      "python3",
      "-m",
      "uvicorn",
      "--host=0.0.0.0",
      "--port=8080",
      "--lifespan=off",
      "--no-access-log",
      "apps:asgi",
    ],
  },
  rows: { command: ["python3", "rows.py"] },
};

/** Runs those servers side by side, once, for the tests of the block that it is called in. */
function rolledOut(names: (keyof typeof SERVERS)[], ...flags: string[]) {
  const variants = names.map((name) => ({ name, patches: [containerPatch(SERVERS[name])] }));
  const run = runFolder({ workload: { manifests: [serverFile("web.yaml")] }, variants });
  const ended = { stdout: "" };
  beforeAll(async () => {
    const load = (await webServers()).flatMap((archive) => ["--load", archive]);
    const { stdout, stderr } = await drainlab(["run", run.file, ...load, "--out", run.out, ...flags]);
    ended.stdout = stdout + stderr;
  });
  afterAll(run.removeAfterSuite);
  return Object.assign(ended, run);
}

describe.skipIf(inject("noCluster") || !canBuildServers)("real servers, with a hook that sleeps", () => {
  describe("and a quick path", () => {
    const run = rolledOut(["nginx-sigterm", "nginx-sigquit", "go-shutdown", "go-return", "gunicorn", "uvicorn"]);

    test.each(["nginx-sigquit", "go-shutdown", "gunicorn"])("%s passes, with a request held at each pod", (name) => {
      expect(run.trial(name), run.stdout).toMatchObject({
        verdict: "pass",
        terminations: 2,
        proof: { heldAtSignal: 2 },
      });
    });

    test("a Go server that returns from main loses the held requests", () => {
      expect(run.trial("go-return"), run.stdout).toMatchObject({ verdict: "fail", causes: { "cut-in-flight": 2 } });
    });

    test.each([
      ["nginx-sigterm", /This is nginx.*SIGQUIT.*--slow-path/],
      ["uvicorn", /uvicorn.*--slow-path/],
    ])("%s is inconclusive, and is told to name a slow path", (name, advice) => {
      expect(run.trial(name).inconclusiveReasons, run.stdout).toEqual([expect.stringMatching(advice)]);
    });
  });

  describe("and a slow path", () => {
    // uvicorn closes idle connections at once, and so now and then really loses a request on one, whatever its drain does.
    const run = rolledOut(["uvicorn", "rows"], "--slow-path", "/slow", "--connection", "fresh");

    test("uvicorn passes", () => {
      expect(run.trial("uvicorn").verdict, run.stdout).toBe("pass");
    });

    test("an answer with no length that an exit cuts is lost", () => {
      const { verdict, streams } = run.trial("rows");
      expect(verdict, run.stdout).toBe("fail");
      expect(streams.find(({ via, connection }) => via === "pod" && connection === "fresh")?.errors).toEqual({
        TRUNCATED: 2,
      });
      expect(streams.find(({ via }) => via === "ingress")?.errors).toEqual({ TRUNCATED: expect.any(Number) });
    });
  });

  describe("and --allow-untested drain", () => {
    const run = rolledOut(["uvicorn"], "--allow-untested", "drain");

    test("uvicorn passes, and every report says why", () => {
      expect(run.trial("uvicorn").verdict, run.stdout).toBe("pass");
      const files = ["report.html", "report.md", "junit.xml", "result.json"];
      for (const text of [run.stdout, ...files.map((file) => readFileSync(join(run.out, file), "utf8"))])
        expect(text.replaceAll("\\", "").replace(/\s+/g, " ")).toContain("passes only by --allow-untested drain");
    });
  });
});
