/** Servers that we did not write. A stock client sees each stop on loopback, and drainlab's verdict has to agree. */
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client, credentials, status } from "@grpc/grpc-js";
import { execa } from "execa";
import getPort from "get-port";
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test, vi } from "vitest";
import WebSocket from "ws";
import { sleep } from "../basics/wait.js";
import { OWN_PID_AND_MOUNT_NAMESPACES, systemPath } from "../provision/host/debian.js";
import { drainlab, runFolder } from "../testing/drainlab.js";
import { streamServers } from "../testing/servers/image.js";
import { canBuildServers } from "../testing/users-cluster.js";
import { checkPort } from "../traffic/probe/listeners.js";

const IMAGE = "localhost/stream-servers:test";
const same = (bytes) => bytes;

const SERVERS = {
  etcd: (host, port, peer = 2380) => [
    ...["etcd", `--data-dir=/tmp/etcd-${port}`, `--listen-peer-urls=http://127.0.0.1:${peer}`, "--log-level=error"],
    ...[`--listen-client-urls=http://${host}:${port}`, `--advertise-client-urls=http://127.0.0.1:${port}`],
  ],
  uvicorn: (host, port) => [
    "python3",
    "-m",
    "uvicorn",
    `--host=${host}`,
    `--port=${port}`,
    "--lifespan=off",
    "--no-access-log",
    "streams:app",
  ],
  hypercorn: (host, port) => ["python3", "-m", "hypercorn", `--bind=${host}:${port}`, "--workers=0", "streams:app"],
};
const CELERY = [
  "python3",
  "-m",
  "celery",
  "--app=tasks",
  "worker",
  "--pool=threads",
  "--concurrency=12",
  "--without-mingle",
  "--without-gossip",
];
const redisOn = (host, port) => [
  "redis-server",
  "--bind",
  host,
  "--port",
  String(port),
  "--save",
  "",
  "--protected-mode",
  "no",
];

/** Each opens a stream or call, has the server stopped, and says whether it ended well. */
const STOCK = {
  async unary(origin, stop) {
    const client = new Client(origin, credentials.createInsecure());
    const call = client.makeClientStreamRequest("/grpc.health.v1.Health/Check", same, same, () => undefined);
    const ended = once(call, "status");
    await sleep(1000)
      .then(stop)
      .then(() => sleep(1000));
    call.end(Buffer.alloc(0));
    return (await ended.finally(() => client.close()))[0].code === status.OK;
  },
  async watch(origin, stop) {
    const client = new Client(origin, credentials.createInsecure());
    const call = client.makeServerStreamRequest("/grpc.health.v1.Health/Watch", same, same, Buffer.alloc(0));
    call
      .on("error", () => undefined)
      .once("data", stop)
      .resume();
    const { code } = await new Promise((resolve) => call.once("status", resolve));
    client.close();
    return code === status.OK;
  },
  async websocket(origin, stop) {
    const [code] = await once(new WebSocket(`ws://${origin}`).once("open", stop), "close");
    return [1000, 1001, 1012].includes(code);
  },
  async sse(origin, stop, path) {
    const response = await fetch(`http://${origin}${path}`);
    stop();
    return response.text().then(
      (text) => text.endsWith("data: done\n\n"),
      () => false,
    );
  },
};

const sse = (path) => ({ protocol: "sse", lastEvent: "done", requests: [{ path }] });
/** The server, the stock client, the traffic, and the errors that drainlab is to report. */
const CASES = {
  "etcd-check": ["etcd", "unary", { protocol: "grpc" }, ["CLOSED"]],
  "etcd-watch": ["etcd", "watch", { grpcMethod: "grpc.health.v1.Health/Watch" }, ["TRUNCATED"]],
  "uvicorn-websocket": ["uvicorn", "websocket", { protocol: "websocket" }, []],
  "hypercorn-websocket": ["hypercorn", "websocket", { protocol: "websocket" }, ["1006"]],
  "uvicorn-finite-sse": ["uvicorn", "sse", sse("/finite"), []],
  "uvicorn-endless-sse": ["uvicorn", "sse", sse("/"), ["TRUNCATED"]],
  "hypercorn-finite-sse": ["hypercorn", "sse", sse("/finite"), []],
  "hypercorn-endless-sse": ["hypercorn", "sse", sse("/"), ["TRUNCATED"]],
};
const [SLEEP_SECONDS, GRACE_SECONDS] = [3, 20];

function deployment(name, container, pod = {}, replicas = 2) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name, image: IMAGE, ...container }], ...pod } };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name },
    spec: { replicas, selector: { matchLabels: labels }, template },
  };
}
const listening = (port) => ({
  ports: [{ containerPort: port }],
  readinessProbe: { tcpSocket: { port }, periodSeconds: 1, timeoutSeconds: 10 },
});

describe.skipIf(inject("noCluster") || !canBuildServers)("real servers", () => {
  const run = runFolder();
  const save = (name, ...documents) =>
    writeFileSync(join(run.folder, name), documents.map((it) => JSON.stringify(it)).join("\n---\n"));
  const trialOf = (scenario, variant = "as-is") =>
    run.result().trials.find(({ id }) => id === `${scenario}/${variant}/rollout`);
  let [root, output] = ["", ""];

  /** Runs a program of the image on this machine, and returns what stops it as the kubelet would. */
  function start(command, env = {}) {
    const script = 'mount --rbind /dev "$1/dev" && mount -t tmpfs tmp "$1/tmp" && exec chroot "$@"';
    const args = [...OWN_PID_AND_MOUNT_NAMESPACES, "sh", "-c", script, "sh", root, ...command];
    const child = execa("unshare", args, {
      env: { PATH: systemPath(), LC_ALL: "C", ...env },
      reject: false,
      stdin: "ignore",
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    function stop(seconds) {
      process.kill(Number(readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, "utf8")), "SIGTERM");
      setTimeout(() => child.kill("SIGKILL"), seconds * 1000).unref();
    }
    return { stop, ended: child.then((it) => it), stdout: child.stdout };
  }
  const untilOpen = (port) =>
    vi.waitUntil(async () => (await checkPort("127.0.0.1", port)) === "open", { timeout: 60_000 });

  beforeAll(async () => {
    const built = await streamServers();
    root = built.root;
    const common = { formatVersion: 1, repeat: 1 };
    const scenarios = Object.entries(CASES).map(([name, [server, , traffic]]) => {
      const lifecycle = { preStop: { sleep: { seconds: SLEEP_SECONDS } } };
      const container = { command: SERVERS[server]("0.0.0.0", 8080), lifecycle, ...listening(8080) };
      save(`${name}.in`, deployment("server", container, { terminationGracePeriodSeconds: GRACE_SECONDS }));
      return {
        ...common,
        name,
        workload: { manifests: [`${name}.in`] },
        traffic,
        variants: [{ name: "as-is", expect: "any" }],
      };
    });
    const redis = {
      apiVersion: "v1",
      kind: "Service",
      metadata: { name: "redis" },
      spec: { selector: { app: "redis" }, ports: [{ port: 6379 }] },
    };
    save("redis.in", deployment("redis", { command: redisOn("0.0.0.0", 6379), ...listening(6379) }, {}, 1), redis);
    save("celery.in", deployment("celery", { command: CELERY, env: [{ name: "REDIS_URL", value: "redis://redis" }] }));
    const celery = {
      ...common,
      name: "celery",
      workload: { manifests: ["celery.in"], with: ["redis.in"] },
      traffic: { clientCommand: "python3 -m tasks" },
      variants: [30, 2].map((grace) => ({ name: `grace-${grace}`, set: { grace }, expect: "any" })),
    };
    save("scenario.yaml", ...scenarios, celery);
    const { stdout, stderr } = await drainlab([
      "run",
      run.file,
      "--load",
      built.archive,
      "--parallel",
      "3",
      "--out",
      run.out,
    ]);
    output = stdout + stderr;
  });
  afterAll(run.removeAfterSuite);

  test.each(Object.keys(CASES))("%s", async (name) => {
    const [server, client, traffic, errors] = CASES[name];
    const port = await getPort();
    const { stop } = start(SERVERS[server]("127.0.0.1", port, await getPort()));
    await untilOpen(port);
    const endedWell = await STOCK[client](
      `127.0.0.1:${port}`,
      () => stop(GRACE_SECONDS - SLEEP_SECONDS),
      traffic.requests?.[0].path,
    );
    const { verdict, streams } = trialOf(name);
    expect([verdict, endedWell], output).toEqual(errors.length > 0 ? ["fail", false] : ["pass", true]);
    expect(streams.flatMap((it) => Object.keys(it.errors))).toEqual(expect.arrayContaining(errors));
  });

  test("uvicorn's endless stream holds its pod", () => {
    expect(trialOf("uvicorn-endless-sse").findings.map(({ id }) => id)).toContain("stream-held-pod");
  });

  test.each([
    [30, "pass", true],
    [2, "fail", false],
  ])("Celery with a grace period of %i s gets the verdict %s", async (grace, verdict, hasResult) => {
    const port = await getPort();
    const env = { REDIS_URL: `redis://127.0.0.1:${port}` };
    start(redisOn("127.0.0.1", port));
    await untilOpen(port);
    const worker = start(CELERY, env);
    const script =
      "import tasks; job = tasks.work.delay(); tasks.ledger.blpop('ledger'); print(flush=True); job.get(timeout=15)";
    const client = start(["python3", "-c", script], env);
    await once(client.stdout, "data");
    worker.stop(grace);
    const trial = trialOf("celery", `grace-${grace}`);
    expect([trial.verdict, (await client.ended).exitCode === 0], output).toEqual([verdict, hasResult]);
    expect(trial.jobs.lost > 0).toBe(!hasResult);
  });
});
