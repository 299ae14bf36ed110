import { afterAll, beforeAll, describe, expect, inject, test } from "vitest";
import { drainlab, kubectl, runFolder } from "../testing/drainlab.js";
import { debianServers, serverFile } from "../testing/servers/image.js";
import { canBuildServers } from "../testing/users-cluster.js";

describe.skipIf(inject("noCluster") || !canBuildServers)(
  "verify on lighttpd, with a volume claim and install hooks",
  () => {
    const run = runFolder();
    let ended;
    beforeAll(async () => {
      ended = await drainlab([
        ...["verify", "-f", serverFile("lighttpd.yaml"), "--patch", serverFile("lighttpd-fix.yaml")],
        ...["--slow-path", "/slow"],
        ...["--load", await debianServers(), "--disruption", "rollout", "--repeat", "1", "--out", run.out],
      ]);
    });
    afterAll(run.removeAfterSuite);

    test("under a shell it fails, and lint says why beside the measurement", () => {
      const { verdict, findings, workload } = run.trial("as-is");
      expect(verdict, ended.stdout).toBe("fail");
      expect(findings.map(({ id }) => id)).toEqual(expect.arrayContaining(["signal-ignored", "sigkill"]));
      expect(workload.lint.map(({ id }) => id)).toContain("shell-as-pid1");
      expect(ended.stdout).toContain("End the script with exec and the server's command");
    });

    test("as PID 1 with a hook that sends its own signal it passes", () => {
      expect(run.trial("patched"), ended.stdout).toMatchObject({ verdict: "pass", terminations: 2 });
      expect(ended.exitCode).toBe(0);
    });

    test("its volumes go with it", async () => {
      expect(await kubectl("get", "persistentvolumes,storageclasses", "--selector=drainlab/run", "--output=name")).toBe(
        "",
      );
    });
  },
);
