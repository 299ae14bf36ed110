import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { drainlab, kubectl, namespacesOfRuns, runFolder, succeed } from "../testing/drainlab.js";
import * as users from "../testing/users-cluster.js";

describe.skipIf(inject("noCluster"))("on a user's cluster", () => {
  const home = runFolder();
  let shared;
  beforeAll(async () => {
    await users.deploySample("shop", users.GRACEFUL_APP);
    for (const role of ["watch", "verify", "drain"]) await users.grant(role);
    shared = await users.sharedContext(home.folder);
  });
  afterAll(async () => {
    await Promise.all([users.removeNamespaces("shop"), users.revokeAll()]);
    home.remove();
  });

  function start(args: string[], command: string[] = [], env = {}) {
    const run = runFolder();
    onTestFinished(run.remove);
    const all = [
      ...args,
      "--context",
      "shared",
      ...shared.images,
      "--out",
      run.out,
      ...(command.length > 0 ? ["--", ...command] : []),
    ];
    return {
      run,
      child: drainlab(all, { env: { ...shared.env, PATH: `${process.env.PATH}:${shared.tools}`, ...env } }),
    };
  }
  async function watch(flags: string[], script: string, env = {}) {
    const { run, child } = start(
      ["watch", "app", ...(flags.includes("-n") ? [] : ["-n", "shop"]), "--duration", "3", ...flags],
      ["sh", "-c", script],
      env,
    );
    const ended = await child;
    return { ...ended, trial: run.result().trials[0] };
  }
  const ADMIN = "kubectl --context admin";

  test("a restart of a server under a shell fails", async () => {
    await users.deploySample("shell", { pid1: "shell", graceSeconds: 6 });
    onTestFinished(() => users.removeNamespaces("shell"));
    const { trial, exitCode, stdout } = await watch(
      ["-n", "shell", ...users.WORK],
      `${ADMIN} -n shell rollout restart deploy/app`,
    );
    expect(trial, stdout).toMatchObject({ verdict: "fail", terminations: 2, causes: { killed: expect.any(Number) } });
    expect(trial.findings.map(({ id }) => id)).toContain("signal-ignored");
    expect(exitCode).toBe(1);
  });

  test("a command that changes nothing is inconclusive", async () => {
    const { trial, exitCode } = await watch([], "true");
    expect(trial.inconclusiveReasons).toEqual([expect.stringContaining("No pod was replaced")]);
    expect(exitCode).toBe(3);
  });

  test("a change of the shutdown settings is said to be untested, and a lost probe is covered", async () => {
    const patch = JSON.stringify({ spec: { template: { spec: { terminationGracePeriodSeconds: 40 } } } });
    const probe = `${ADMIN} get pods -A -l job-name=probe -o 'jsonpath={.items[0].metadata.name} -n {.items[0].metadata.namespace}'`;
    const script = `kubectl config current-context && ${ADMIN} delete pod $(${probe}) && ${ADMIN} -n shop patch deploy/app -p '${patch}'`;
    const { trial, stdout, stderr } = await watch(["--probes", "2"], script);
    expect(stderr).toContain("| shared");
    expect(trial, stdout).toMatchObject({
      verdict: "pass",
      warnings: [expect.stringContaining("1 probe went"), expect.stringContaining("untested until the next rollout")],
    });
  });

  test("another workload's restart counts as the disruption", async () => {
    const { trial, stdout } = await watch(
      ["--also-watch", "ds/kube-proxy"],
      `${ADMIN} -n kube-system rollout restart ds/kube-proxy`,
    );
    expect(trial, stdout).toMatchObject({ verdict: "pass", terminations: 0 });
    expect(trial.proof.untested).toContain("the stopping of its own pods, since none was replaced");
  });

  test("what an HTTPS edge loses fails the trial, and a failed command is exit 1", async () => {
    const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(home.folder, name));
    const subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"];
    await execa("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", cert, ...subject]);
    let losing = 0;
    const edge = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, ({ url }, response) => {
      if (url === "/lose") losing = 3;
      response.writeHead(url === "/shop" && losing-- > 0 ? 502 : 200).end();
    }).listen(0, "localhost");
    await once(edge, "listening");
    onTestFinished(() => void edge.close());
    const origin = `https://localhost:${edge.address().port}`;

    const script = `node -e 'fetch("${origin}/lose")' && ${ADMIN} -n shop rollout restart deploy/app; exit 7`;
    const { trial, exitCode, stdout } = await watch(["--url", `${origin}/shop`], script, { NODE_EXTRA_CA_CERTS: cert });
    expect(trial, stdout).toMatchObject({ verdict: "fail", commandExitCode: 7 });
    expect(trial.streams.filter(({ sent, ok }) => ok < sent)).toMatchObject([{ via: "url", errors: { 502: 3 } }]);
    expect(exitCode).toBe(1);
  });

  test("a probe that cannot reach the pods says so, and the command is not run", async () => {
    // These nodes enforce no NetworkPolicy, so this drops the packets as one would.
    const nodes = (await kubectl("get", "nodes", "--output=jsonpath={.items[*].metadata.name}")).split(" ");
    const rule = (action: string) =>
      Promise.all(
        nodes.map((node) =>
          succeed([
            "cluster",
            "exec",
            "--",
            "docker",
            "exec",
            node,
            "iptables",
            action,
            "FORWARD",
            "-p",
            "tcp",
            "--dport",
            "8080",
            "-j",
            "DROP",
          ]),
        ),
      );
    await rule("-I");
    onTestFinished(async () => void (await rule("-D")));
    const { trial, exitCode, stderr } = await watch([], "true");
    expect(trial.inconclusiveReasons).toEqual([expect.stringMatching(/network policy.*--probe-labels/)]);
    expect(stderr).toContain("The command was not run.");
    expect(exitCode).toBe(3);
  });

  test("run drains only the node that is named, after showing what runs there", async () => {
    const node = await kubectl("-n", "shop", "get", "pods", "--output=jsonpath={.items[0].spec.nodeName}");
    const { run, child } = start([
      "run",
      "quick",
      "--variant",
      "graceful",
      "--disruption",
      "drain",
      "--repeat",
      "2",
      "--node",
      node,
      "--yes",
    ]);
    const { stderr, stdout } = await child;
    expect(stderr).toMatch(/will be evicted:[^]*shop\/app-/);
    expect(run.trial("graceful"), stdout).toMatchObject({
      verdict: "pass",
      terminations: 2,
      shutdowns: [{ node }, { node }],
    });
    expect(await kubectl("get", "nodes")).not.toContain("SchedulingDisabled");
  });

  test("cleanup removes what a killed run left, and no other run's namespace", async () => {
    await users.apply([
      users.namespace("drainlab-others", { "app.kubernetes.io/managed-by": "drainlab", "drainlab/run": "others" }),
    ]);
    onTestFinished(() => users.removeNamespaces("drainlab-others"));
    const { child } = start(["run", "quick", "--variant", "graceful", "--verbose"]);
    await child.says("warm-up");
    child.kill("SIGKILL");
    await child;
    const { stdout } = await drainlab(["cleanup", "--context", "shared"], shared);
    expect(stdout).toBe("Cleared up: 2 namespaces.");
    expect(Object.keys(await namespacesOfRuns())).toEqual(["drainlab-others"]);
  });
});
