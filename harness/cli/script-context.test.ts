import { execa } from "execa";
import { expect, test } from "vitest";
import { packageFile } from "../basics/package-files.js";
import { serveApi } from "../testing/api-server.js";
import { drainlab } from "../testing/drainlab.js";

test.each([
  ["watch", "selfsubjectaccessreviews", ["checkout", "--", "true"]],
  ["run", "selfsubjectaccessreviews", ["quick"]],
  ["cleanup", "/version", []],
])("Ctrl-C while %s waits for %s is exit 130", async (command, path, rest) => {
  let onHeld;
  const held = new Promise<{ destroy(): void }>((resolve) => (onHeld = resolve));
  const { folder, kubeconfig } = await serveApi((request, response) => {
    if (request.url.includes(path)) onHeld(response);
    else response.writeHead(200, { "content-type": "application/json" }).end("{}");
  });
  const env = { KUBECONFIG: kubeconfig, DRAINLAB_HOME: folder };
  const child = drainlab([command, "--context", "mock", ...rest], { env });
  const response = await held;
  child.kill("SIGINT");
  await child.says("SIGINT: cleaning up");
  response.destroy();
  const { exitCode, stderr } = await child;
  expect(exitCode, stderr).toBe(130);
  expect(stderr).not.toContain("drainlab doctor");
});

test.each([
  [
    "during",
    `await interruptibly(interrupt);`,
    { exitCode: 1, stderr: expect.stringContaining("Interrupted by SIGINT") },
  ],
  ["after", `await interruptibly(async () => {}); await interrupt();`, { signal: "SIGINT" }],
])("Ctrl-C %s one step of a command keeps the next from running", async (_, first, ending) => {
  const script = `
    import { interruptibly } from ${JSON.stringify(packageFile("dist/harness/cli/script-context.js"))};
    const interrupt = () => new Promise((resolve) => (process.kill(process.pid, "SIGINT"), setTimeout(resolve, 100)));
    ${first}
    await interruptibly(async () => console.log("went on"));`;
  const result = await execa(process.execPath, ["--input-type=module", "--eval", script], { reject: false });
  expect(result).toMatchObject({ ...ending, stdout: "" });
});
