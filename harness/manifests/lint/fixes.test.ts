import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { RULE_IDS } from "./rules/table.js";
import { applyFix } from "./testing/apply-fix.js";
import {
  albIngress,
  apart,
  autoscaler,
  budget,
  configMap,
  findingsIn,
  other,
  runs,
  service,
  sleeps,
  workload,
} from "./testing/manifests.js";

const VOLUME = { volumes: [{ persistentVolumeClaim: { claimName: "web" } }] };
const claim = (...accessModes: string[]) => other("PersistentVolumeClaim", { accessModes });
const idsIn = (...objects) => findingsIn(...objects).map(({ id }) => id);
const ONE = { replicas: 1 };
const RECREATE = { strategy: { type: "Recreate" } };

describe("what must run alone is never told to run twice", () => {
  test.each<[string, object[]]>([
    ["a volume for each pod", [workload({ kind: "StatefulSet", spec: { ...ONE, volumeClaimTemplates: [{}] } })]],
    ["a ReadWriteOnce claim", [workload({ spec: { ...ONE, ...RECREATE }, pod: VOLUME }), claim("ReadWriteOnce")]],
    ["a claim that the input lacks", [workload({ spec: { ...ONE, ...RECREATE }, pod: VOLUME })]],
    ["a database's image", [workload({ spec: { ...ONE, ...RECREATE }, container: { image: "r.test:5000/redis:7" } })]],
    ["a database's port", [workload({ spec: { replicas: null }, container: { ports: [{ containerPort: 5432 }] } })]],
    ["an autoscaler", [workload({ container: { image: "mcr.test/mssql/server" } }), autoscaler(1, 1)]],
    [
      "no surge",
      [
        workload({ spec: { ...ONE, strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } } }, pod: VOLUME }),
        claim("ReadWriteOncePod"),
      ],
    ],
  ])("%s", (_, objects) => {
    expect(idsIn(...objects)).toEqual([]);
  });

  test.each<[string, object[]]>([
    ["a shared volume", [workload({ spec: ONE, pod: VOLUME }), claim("ReadWriteMany")]],
    ["a pooler", [workload({ spec: ONE, container: { image: "pgbouncer", ports: [{ containerPort: 5432 }] } })]],
    ["a name that only begins like one", [workload({ spec: ONE, container: { image: "redistricting:mysql" } })]],
    ["a StatefulSet with no volume", [workload({ kind: "StatefulSet", spec: ONE })]],
  ])("but %s is told to", (_, objects) => {
    expect(idsIn(...objects)).toEqual(["single-replica"]);
  });

  test.each<[object[]]>([
    [[workload({ spec: { ...ONE, ...RECREATE } })]],
    [[workload({ spec: { replicas: null, ...RECREATE } })]],
    [[workload({ kind: "DeploymentConfig", spec: { ...ONE, ...RECREATE } })]],
    [[workload({ spec: { ...ONE, ...RECREATE } }), autoscaler(1, 1)]],
  ])("one replica with Recreate is taken as intended (%#)", (objects) => {
    expect(findingsIn(...objects)).toMatchObject([
      { id: "single-replica", severity: "info", fix: expect.stringMatching(/^None, if it must run alone. Only if/) },
    ]);
  });

  test("any other advice to run two pods names its condition", () => {
    const findings = findingsIn(workload({ spec: { ...ONE, ...RECREATE } }), autoscaler(1, 4));
    expect(findings.map(({ severity, fix }) => `${severity} ${fix.split(":")[0]}`)).toEqual([
      "warning If an old and a new pod can run at once",
      "warning If two pods can run at once",
    ]);
  });

  test("the fix for a ReadWriteOnce claim is the last advice", () => {
    const objects = [
      workload({ spec: { ...ONE, strategy: { rollingUpdate: {} } }, pod: VOLUME }),
      claim("ReadWriteOnce"),
    ];
    const findings = findingsIn(...objects);
    expect(findings).toMatchObject([{ id: "rwo-rolling-update" }]);
    const fixed = applyFix(objects, findings[0]);
    expect([fixed[0].spec.strategy, idsIn(...fixed)]).toEqual([{ type: "Recreate" }, []]);
  });
});

test.each<[string, object, object[]]>([
  ["readinessProbe: { tcpSocket: { port: 80 } }", {}, []],
  [
    "readinessProbe: { tcpSocket: { port: 81 } }",
    { ports: [{ containerPort: 80 }, { name: "db", containerPort: 81 }] },
    [service([{ port: 1, targetPort: "db" }])],
  ],
  ["Add a readinessProbe with an exec command", { ports: [{ containerPort: 53, protocol: "UDP" }] }, []],
])("a probe that any server passes: %s", (fix, container, others) => {
  const [finding] = findingsIn(workload({ container: { ...container, readinessProbe: null } }), ...others);
  expect(finding.fix).toContain(fix);
});

const any = fc.constantFrom;
const amount = any(undefined, 0, 1, 2, "0%", "50%", "100%");
const limits = fc.record({ maxUnavailable: amount, maxSurge: amount });
const oneByOne = fc.record({ updateStrategy: fc.record({ type: any(undefined, "OnDelete"), rollingUpdate: limits }) });
const rolling = (key: string) =>
  fc.record({
    strategy: fc.oneof(any(undefined, { type: "Recreate" }, { type: "recreate" }), fc.record({ [key]: limits })),
  });
const STRATEGIES = {
  Deployment: rolling("rollingUpdate"),
  DeploymentConfig: rolling("rollingParams"),
  Rollout: fc.record({
    strategy: fc.oneof(any({ blueGreen: {} }, { canary: { trafficRouting: {} } }), fc.record({ canary: limits })),
  }),
  StatefulSet: oneByOne,
  DaemonSet: oneByOne,
  ReplicaSet: any({}),
  Pod: any({}),
  Job: any({}),
};
const script = any(
  ...["migrate && server", "A=1 B=2 server", "migrate; npm start", "exec yarn start", "server | tee log"],
  ...["exec server | tee log", "server & wait", "while true; do server; done", "sh -c server", "exec server"],
);
const container = fc.record({
  image: any("web", "web", "postgres"),
  ports: any([{ containerPort: 80 }], [{ containerPort: 53, protocol: "UDP" }], []),
  readinessProbe: any(null, {}),
  lifecycle: any(null, null, ...[0, 1, 5, 29, 40].map(sleeps), { preStop: { exec: { command: ["sleep", "2.5"] } } }),
});
const start = fc.oneof(
  any({}, { command: ["npm"], args: ["start"] }, { args: ["yarn", "start"] }),
  script.map((it) => ({ command: ["sh", "-c", it] })),
);
const slip = fc.oneof(
  { weight: 2, arbitrary: any({}) },
  {
    weight: 1,
    arbitrary: any(
      { container: { lifecycle: { prestop: { sleep: { seconds: 40 } } } } },
      { container: { lifecycle: { preStop: { command: ["sleep", "5"] } } } },
      { container: { lifeCycle: sleeps(5) } },
      { container: sleeps(5) },
      { container: { terminationGracePeriodSeconds: 1 } },
      { container: { readynessProbe: {} } },
      { pod: { terminationGracePeriod: 60 } },
      { pod: { lifecycle: sleeps(5) } },
      { spec: { replica: 1 } },
      { spec: { maxSurge: 0 } },
    ),
  },
);
const inputs = any(...Object.keys(STRATEGIES), "Deployment").chain((kind) =>
  fc
    .record({
      container,
      start,
      slip,
      strategy: STRATEGIES[kind],
      replicas: any(undefined, 0, 1, 1, 2, 3),
      grace: any(undefined, 0, 1, 2, 3, 6, 30),
      modes: any(undefined, undefined, [], ["ReadWriteOnce"], ["ReadWriteOncePod"], ["ReadWriteMany"]),
      scale: any(undefined, undefined, [1, 1], [1, 3], [2, 2]),
      limit: any(undefined, { minAvailable: 1 }, { minAvailable: 2 }, { minAvailable: "100%" }, { maxUnavailable: 0 }),
      hasService: fc.boolean(),
      hasSecondBudget: any(false, false, true),
      borrows: fc.boolean(),
    })
    .map((it) => {
      const own = workload({
        kind,
        spec: { replicas: it.replicas, ...it.strategy, ...it.slip.spec },
        pod: { terminationGracePeriodSeconds: it.grace, ...(it.modes && VOLUME), ...it.slip.pod },
        container: { ...it.container, ...it.start, ...it.slip.container },
      });
      const lends = kind === "Rollout" && it.borrows;
      const objects = [
        lends
          ? { ...own, spec: { ...own.spec, template: undefined, workloadRef: { kind: "Deployment", name: "web" } } }
          : own,
        lends && workload({ spec: { replicas: 0, template: own.spec.template } }),
        it.modes?.length && claim(...it.modes),
        it.scale && autoscaler(...it.scale, kind),
        it.limit && budget(it.limit),
        it.hasSecondBudget && budget({ maxUnavailable: 1 }, { name: "second" }),
        it.hasService && service([{ port: 80 }]),
      ];
      return JSON.parse(JSON.stringify(objects.filter(Boolean)));
    }),
);

const hooks = fc.oneof(
  any(null, sleeps(0), sleeps(5), sleeps(20)),
  any(
    ...[runs("sleep 20"), runs("sh", "-c", "sleep", "40"), runs("drain --all"), runs("sh", "drain now")],
    ...[runs("sleep", "5", "&&", "drain"), runs("sh", "-c", "sleep 10"), runs("touch", "/tmp/stopping")],
    ...[runs("nginx", "-s", "quit"), runs("kill", "1"), runs("kill", "-USR2", "1"), runs("sleep", "infinity")],
    ...[runs("sh", "-c", "nginx -s quit; sleep 15"), runs("sh", "-c", "sleep 5; httpd -k graceful-stop")],
    { preStop: { exec: { sleep: { seconds: 20 } } } },
    { preStop: { tcpSocket: { port: 80 } } },
    { preStop: { httpGet: { path: "/quitquitquit", port: 80 } } },
    { preStop: { httpGet: { port: "admin" } } },
    { preStop: { httpGet: { port: 80 }, sleep: { seconds: 5 } } },
  ),
);
const MOUNTED = { command: ["sh", "/app/run.sh"], volumeMounts: [{ name: "app", mountPath: "/app" }] };
const SERVERS = ["nginx", "php-fpm", "gunicorn", "httpd"].map((name) => ({ command: [name] }));
const PROXY = { name: "front", image: "envoy", ports: [{ containerPort: 8443 }] };
const SHIPPER = { name: "logs", image: "fluent-bit", lifecycle: sleeps(10) };

/** Mistakes that lie in what a hook does, or between two objects. */
const acrossObjects = any("Deployment", "Deployment", "Rollout", "DaemonSet").chain((kind) =>
  fc
    .record({
      lifecycle: hooks,
      image: any("web", "web", "nginx", "web:1-distroless"),
      start: any(
        {},
        {},
        { args: ["--shutdown-timeout=25s"] },
        { args: ["--graceful-timeout", "60"] },
        MOUNTED,
        ...SERVERS,
      ),
      beside: any([], [], [PROXY], [SHIPPER], [PROXY, SHIPPER]),
      grace: any(undefined, 2, 10, 30, 90),
      placement: any("anywhere", "anywhere", "apart", "hostPort"),
      strategy: STRATEGIES[kind],
      replicas: any(1, 2, 3, 8),
      publishNotReadyAddresses: any(false, false, true),
      delay: any(undefined, undefined, 3, 45),
      selects: any(undefined, "web", "web", "wbe"),
      budgetName: any("web", "guard"),
      hasJob: fc.boolean(),
    })
    .map((it) => {
      const own = workload({
        kind,
        spec: { replicas: it.replicas, ...it.strategy },
        pod: {
          terminationGracePeriodSeconds: it.grace,
          volumes: [{ name: "app", configMap: { name: "web" } }],
          ...(it.placement === "apart" && apart()),
        },
        container: {
          image: it.image,
          lifecycle: it.lifecycle,
          ports: [{ containerPort: 80, hostPort: it.placement === "hostPort" ? 80 : undefined }],
          ...it.start,
        },
      });
      own.spec.template.metadata = { labels: { app: "web", tier: "front" } };
      own.spec.template.spec.containers.push(...it.beside);
      const { publishNotReadyAddresses } = it;
      const ports = [{ port: it.beside.includes(PROXY) ? 8443 : 80 }];
      const objects = [
        own,
        other("Service", { selector: { app: "web" }, ports, publishNotReadyAddresses }),
        configMap({ "run.sh": "migrate\nserver" }),
        it.delay && albIngress(it.delay),
        it.selects &&
          budget({ maxUnavailable: 1, selector: { matchLabels: { app: it.selects } } }, { name: it.budgetName }),
        it.hasJob && workload({ kind: "CronJob", metadata: { name: "report" }, container: { lifecycle: null } }),
      ];
      return JSON.parse(JSON.stringify(objects.filter(Boolean)));
    }),
);

function keyOf({ id, line, message }) {
  const container = id.startsWith("balancer") ? /(?:hook|stop) of (\w+)/.exec(message)[1] : "";
  return `${id} ${line} ${id.endsWith("-field") ? message : container}`;
}

/** The exceptions that docs/lint.md lists. */
const mayReveal = (applied, found) =>
  applied.id.endsWith("-field") ||
  (applied.id === "hook-cannot-run" && !applied.fix.startsWith("lifecycle") && /hook|grace/.test(found.id)) ||
  (/hook|lifecycle/.test(applied.fix) && !applied.fix.startsWith("For ") && found.id === "server-cuts-requests") ||
  (applied.message.includes("left out") && found.id === "drain-blocked") ||
  (applied.id === "single-replica" && found.id === "rollout-needs-spare-node") ||
  (applied.id === "budget-selects-nothing" && found.id === "budget-without-scale");

test("every fix, applied as printed, clears its finding and raises no other, and fixes in any order leave no finding", () => {
  const seen = new Set();
  function applyAll(input, picks) {
    const done = new Set();
    let [objects, findings] = [input, findingsIn(...input)];
    while (findings.length > 0) {
      const applied = findings[picks.next().value % findings.length];
      const before = findings.map(keyOf);
      objects = applyFix(objects, applied);
      findings = findingsIn(...objects);
      seen.add(applied.id);
      expect(findings.map(keyOf), applied.fix).not.toContain(keyOf(applied));
      const raised = findings.filter((it) => !before.includes(keyOf(it)) && !mayReveal(applied, it));
      expect(raised, applied.fix).toEqual([]);
      const step = JSON.stringify(objects);
      expect(done.has(step) || done.size > 20, `${applied.fix} leads back`).toBe(false);
      done.add(step);
    }
  }
  for (const generated of [inputs, acrossObjects])
    fc.assert(fc.property(generated, fc.infiniteStream(fc.nat()), applyAll), { seed: 1, numRuns: 400 });
  // That rule's fix is another input, and not a change to this one.
  expect([...seen].sort()).toEqual(RULE_IDS.filter((id) => id !== "not-checked").sort());
}, 120_000);
