import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { drainlab, kubectl, runFolder, succeed } from "../testing/drainlab.js";
import { engine } from "../testing/nodes.js";

describe.skipIf(inject("noCluster"))("drainlab cluster", () => {
  const workers = async () => {
    const names = await kubectl("get", "nodes", "--selector=!node-role.kubernetes.io/control-plane", "--output=name");
    return names.replaceAll("node/", "").split("\n");
  };

  test("has two workers, whose kubelets can delay a shutdown", async () => {
    expect(await workers()).toHaveLength(2);
    for (const node of await workers())
      expect(await engine("exec", node, "systemd-inhibit", "--list")).toContain("kubelet");
  });

  test("gives the control plane, where the probe runs, four times a worker's CPU weight", async () => {
    const name = await kubectl("get", "nodes", "--selector=node-role.kubernetes.io/control-plane", "--output=name");
    const sharesOf = (node) => engine("inspect", "--format={{.HostConfig.CpuShares}}", node);
    expect(await sharesOf(name.replace("node/", ""))).toBe("4096");
    // An engine shows its default of 1024 as 0.
    expect(await Promise.all((await workers()).map(sharesOf))).toEqual(["0", "0"]);
  });

  test("exec passes on arguments as they are, and the exit code", async () => {
    const ended = await drainlab(["cluster", "exec", "--", "sh", "-c", 'echo "$1"; exit 7', "sh", "--help $(date)"]);
    expect(ended).toMatchObject({ exitCode: 7, stdout: "--help $(date)" });
    expect((await drainlab(["cluster", "exec", "--", "no-such-program"])).exitCode).toBe(2);
  });

  test("load puts an image of the engine, or an archive, on the nodes", async () => {
    const { folder, remove } = runFolder();
    onTestFinished(remove);
    writeFileSync(join(folder, "file"), "content");
    await execa("tar", ["-cf", "tree.tar", "file"], { cwd: folder });
    const images = ["localhost/drainlab-test/by-name:1", "localhost/drainlab-test/by-archive:1"];
    for (const image of images) await engine("import", join(folder, "tree.tar"), image);
    await engine("save", "--output", join(folder, "image.tar"), images[1]);

    await succeed(["cluster", "load", images[0]]);
    await succeed(["cluster", "load", join(folder, "image.tar")]);
    await engine("rmi", ...images);
    for (const node of await workers()) {
      const loaded = await engine("exec", node, "ctr", "--namespace", "k8s.io", "images", "list", "--quiet");
      expect(loaded.split("\n")).toEqual(expect.arrayContaining(images));
    }
  });

  test("load refuses what is neither", async () => {
    expect(await drainlab(["cluster", "load", "no-such-image:1"])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("neither a file nor an image"),
    });
  });
});
