import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { withoutSecrets } from "../observe/saved-objects.js";
import { writePrivately } from "../report/write.js";
import { redactorFor } from "../secrets/redact.js";
import { drainlab, runFolder } from "../testing/drainlab.js";
import { copyOfExample } from "../testing/example.js";

function fileWith(content: string | object) {
  const { folder, remove } = runFolder();
  onTestFinished(remove);
  writeFileSync(join(folder, "in.yaml"), typeof content === "string" ? content : JSON.stringify(content));
  return join(folder, "in.yaml");
}

async function outputOf(...args: string[]) {
  const { stdout, stderr } = await drainlab(args);
  return stdout + stderr;
}

test("an earlier version's run is rendered without its logs and credentials, and with the same verdicts", async () => {
  const { folder, fileOf, edit } = copyOfExample();
  const detail =
    "Pod app-1 crashed: app exited with code 1 (Error: hunter1\nhunter2).\nIts last log lines:\n  hunter3\n  SECRET_KEY=hunter4";
  edit(fileOf("graceful/rollout", "harness.ndjson"), (text) =>
    text.replace(/^(.*)\n/, (_, line) => `${JSON.stringify({ ...JSON.parse(line), type: "not-ready", detail })}\n`),
  );
  edit("run.json", (text) => {
    const run = JSON.parse(text);
    run.command.flags.push("--setup", "helm install --set dbPassword=hunter5");
    run.trials[0].settings.preStop = { exec: ["stop", "--password", "hunter6"] };
    return JSON.stringify(run);
  });
  const render = async (...flags: string[]) => {
    const said = await outputOf("report", folder, ...flags);
    const files = ["result.json", "report.md", "report.html", "junit.xml"];
    const texts = [said, ...files.map((name) => readFileSync(join(folder, name), "utf8"))];
    return { texts, verdicts: JSON.parse(texts[1]).trials.map(({ verdict }) => verdict) };
  };
  const [shared, asked] = [await render(), await render("--include-logs")];
  for (const text of shared.texts) expect(text).toMatch(/^(?![^]*hunter)[^]*exited with code 1[^]*output is left out/);
  for (const text of asked.texts) expect(text).toMatch(/^(?![^]*hunter[4-6])[^]*hunter3/);
  expect(shared.verdicts).toEqual(asked.verdicts);
});

test("no error about a manifest quotes a secret", async () => {
  const container = {
    name: "web",
    command: "serve --password hunter1 hunter2",
    env: [{ name: "A", value: "hunter2" }],
  };
  const deployment = { apiVersion: "apps/v1", kind: "Deployment", metadata: { name: "web" } };
  const secret = "apiVersion: v1\nkind: Secret\nmetadata: { name: db }\nstringData:\n  a: ";
  const files = [
    { ...deployment, spec: { template: { spec: { containers: [container] } } } },
    ...["*hunter3", "|hunter4", "“hunter5”"].map((value) => secret + value),
    "hunter6",
  ].map(fileWith);
  const output = await outputOf("lint", ...files);
  expect(output).not.toContain("hunter");
  for (const index of [0, 1, 2, 4]) expect(output).toContain(`${files[index]}:`);
});

test("nor does an error about a flag", async () => {
  const output = await outputOf("verify", "-f", "x", "--headers=Authorization: Token hunter2");
  expect(output).toMatch(/unknown option .*Authorization: Token \[redacted\]/);
});

test("explain quotes no env value from an event", async () => {
  const metadata = { name: "web", namespace: "shop", uid: "1", deletionTimestamp: "2025-03-01T12:00:00Z" };
  const spec = { nodeName: "a", containers: [{ name: "web", env: [{ name: "A", value: "hunter2" }] }] };
  const event = {
    apiVersion: "v1",
    kind: "Event",
    metadata: { name: "e", namespace: "shop" },
    involvedObject: { kind: "Pod", ...metadata },
    type: "Warning",
    reason: "FailedPreStopHook",
    lastTimestamp: "2025-03-01T12:00:10Z",
    message: "stop hunter2 --token hunter3 failed",
  };
  const output = await outputOf("explain", "-f", fileWith([{ apiVersion: "v1", kind: "Pod", metadata, spec }, event]));
  expect(output).toContain("stop [redacted] --token [redacted] failed");
});

test("a pod that explain saves keeps its name and state, and no secret or last words", () => {
  const pod = {
    metadata: { name: "Running", annotations: { "example.com/api-key": "hunter1" } },
    spec: { containers: [{ args: ["--password", "hunter2"] }] },
    status: {
      phase: "Running",
      containerStatuses: [{ state: { terminated: { reason: "Error", message: "hunter3" } } }],
    },
  };
  const text = JSON.stringify(pod, withoutSecrets(redactorFor(["Running"])));
  expect(text).not.toContain("hunter");
  expect(JSON.parse(text)).toMatchObject({ metadata: { name: "Running" }, status: { phase: "Running" } });
});

test("a file that must hold a secret is in a folder that only its owner can open", async () => {
  const file = await writePrivately("patch.yaml", "whole");
  onTestFinished(() => rmSync(dirname(file), { recursive: true }));
  expect([readFileSync(file, "utf8"), statSync(dirname(file)).mode & 0o077]).toEqual(["whole", 0]);
});
