import { expect, test } from "vitest";
import { other, workload } from "../lint/testing/manifests.js";
import { env, planned, runner, serviceOf, setting, THEIRS, web } from "../testing/planned.js";

const served = (name: string, container = {}) => [runner(name, { container }), serviceOf(name)];
const running = async (...given: Parameters<typeof planned>) =>
  (await planned(...given)).names.filter((it) => /^(deployment|statefulset|daemonset|pod)\/(?!web$)/.test(it));

test.each([{}, THEIRS])("with %j a queue worker is left out, unless --include names it", async (targetCluster) => {
  const input = [...web(), runner("mailer")];
  const { names, notes } = await planned(input, targetCluster);
  expect(names).toEqual(["service/web", "deployment/web"]);
  expect(notes).toContain(
    "The copy leaves out workloads that no Service leads to (--include adds one): deployment/mailer",
  );
  expect((await planned(input, { ...targetCluster, include: ["deploy/mailer"] })).notes).toContain(
    "The copy also runs deployment/mailer (2 replicas)",
  );
});

test.each<[string, object[]]>([
  ["a StatefulSet", [runner("a", { kind: "StatefulSet" })]],
  ["a DaemonSet", [runner("a", { kind: "DaemonSet" })]],
  ["a bare Pod", [{ ...setting("Pod", "a"), spec: { containers: [{ name: "a" }] } }]],
  ["one with a Service for metrics", [runner("a"), serviceOf("a", { name: "metrics" })]],
  ["one with a Service for health checks", [runner("a"), serviceOf("a", { name: "healthz" })]],
  ["a worker that its chart gave a Service", served("shop-worker")],
  ["a worker that only its command gives away", served("a", { command: ["bundle", "exec", "sidekiq"] })],
  ["a canary behind the same Service", [workload({ metadata: { name: "canary" } })]],
  ["a caller, and what only that is given", [...served("a", env({ A: "web:80", B: "b:5000" })), ...served("b")]],
])("leaves out %s", async (_, objects) => {
  expect(await running([...web({ container: env({ SELF: "http://web" }) }), ...objects])).toEqual([]);
});

const WORKER = served("worker");
test.each<[string, object, object[]]>([
  ["env", { container: env({ A: "http://worker:5000/x" }) }, []],
  ["args", { container: { args: ["--to=worker-0.worker.shop.svc"] } }, []],
  ["an init container", { pod: { initContainers: [{ command: ["nc", "-z", "worker", "5000"] }] } }, []],
  [
    "a mounted ConfigMap",
    { pod: { volumes: [{ name: "c", configMap: { name: "c" } }] } },
    [setting("ConfigMap", "c", { data: { conf: "a\nproxy_pass http://worker;" } })],
  ],
  [
    "a Secret",
    { container: { envFrom: [{ secretRef: { name: "s", optional: true } }] } },
    [setting("Secret", "s", { data: { url: btoa("amqp://me:pw@worker") } })],
  ],
  [
    "an ExternalName",
    { container: env({ A: "alias" }) },
    [other("Service", { type: "ExternalName", externalName: "worker.shop.svc" }, { name: "alias" })],
  ],
  [
    "a required affinity",
    {
      pod: {
        affinity: {
          podAffinity: {
            requiredDuringSchedulingIgnoredDuringExecution: [{ labelSelector: { matchLabels: { app: "worker" } } }],
          },
        },
      },
    },
    [],
  ],
])("keeps what the workload names in %s", async (_, parts, objects) => {
  expect(await running([...web(parts), ...WORKER, ...objects])).toEqual(["deployment/worker"]);
});

test.each(["amqp://queue.example.com/worker", "worker://a", "worker.prod.example.com", "my-worker"])(
  "%s does not name the Service worker",
  async (A) => expect(await running([...web({ container: env({ A }) }), ...WORKER])).toEqual([]),
);

test("keeps what a hook or a dependency names, and what --with adds", async () => {
  const metadata = { annotations: { "helm.sh/hook": "pre-install" } };
  const hook = runner("migrate", { kind: "Job", metadata, container: env({ A: "a-worker" }) });
  const input = [...web(), hook, ...served("a-worker", env({ B: "b-worker" })), ...served("b-worker")];
  expect(await running(input, { given: [runner("c")] })).toEqual(
    ["c", "a-worker", "b-worker"].map((name) => `deployment/${name}`),
  );
});

test("keeps a server that only the workload's code may name, and says that it is a guess", async () => {
  const input = [...web(), ...served("redis"), runner("mailer", { container: env({ REDIS: "redis" }) })];
  const { notes } = await planned(input);
  expect(await running(input)).toEqual(["deployment/redis"]);
  expect(notes).toMatch(/code may call them.*--exclude.*: deployment\/redis/);
});

test("what only a worker uses goes with it, and what only it lacks is no problem", async () => {
  const uses = (...names: string[]) => ({ envFrom: names.map((name) => ({ secretRef: { name } })) });
  const pod = { volumes: [{ name: "v", persistentVolumeClaim: { claimName: "spool" } }] };
  const { names } = await planned([
    ...web({ container: uses("shared") }),
    ...[runner("worker", { pod, container: uses("shared", "queue", "absent") }), serviceOf("worker")],
    ...[setting("Secret", "shared"), setting("Secret", "queue"), other("PersistentVolumeClaim", {}, { name: "spool" })],
  ]);
  expect(names).toEqual(["service/web", "secret/shared", "deployment/web"]);
});
