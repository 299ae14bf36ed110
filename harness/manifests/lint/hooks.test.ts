import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { configMap, findingsIn, other, runs, service, sleeps, workload } from "./testing/manifests.js";

const idsIn = (...objects) =>
  findingsIn(...objects).map(({ id, severity }) => (severity === "info" ? `${id} (info)` : id));
const script = (text: string) => runs("/bin/sh", "-c", text);
const withHook = (lifecycle: object, image = "shop") => workload({ container: { image, lifecycle } });

/** A workload that mounts `text` as /opt/bin/run.sh. */
const mounting = (text: string, container: object, mount = {}, source = {}) => [
  workload({
    container: { volumeMounts: [{ name: "bin", mountPath: "/opt/bin/", ...mount }], ...container },
    pod: { volumes: [{ name: "bin", configMap: { name: "tools", ...source } }] },
  }),
  configMap({ "run.sh": text }, "tools"),
];

describe("a hook that cannot run", () => {
  const native = (seconds: number) => `lifecycle: { preStop: { exec: null, sleep: { seconds: ${seconds} } } }`;

  test.each<[string, object]>([
    [native(4), runs("sleep 4")],
    [native(4), runs("/bin/sh -c 'sleep 4'")],
    [native(4), runs("bash", "-ec", "sleep", "4")],
    [native(4), runs("sh", "sleep 4")],
    [native(4), runs("sh", "-c sleep 4")],
    [native(4), runs("sh", "-c", "'sleep 4'")],
    [native(4), { preStop: { exec: { sleep: { seconds: 4 } } } }],
    [native(5), runs("sleep")],
    [native(5), runs("sleep", "500ms")],
    [native(5), runs()],
    [`${native(60)}, and terminationGracePeriodSeconds: 90`, runs("sleep 1m")],
    ["Give each word", runs("/usr/sbin/nginx -s quit")],
    ["Give the whole command line", runs("sleep 4 && drain")],
    ["Give the whole command line", runs("sleep", "4", "&&", "drain")],
    ["Give the whole command line", runs("sh", "-c", "sleep 4", "drain --all")],
    ["Write a variable as $NAME", runs("sleep", "$(DELAY)")],
    ["tcpSocket: null, sleep", { preStop: { tcpSocket: { port: 80 } } }],
    ["Keep only exec", { preStop: { exec: { command: ["drain"] }, sleep: { seconds: 4 } } }],
    ["Set httpGet.port", { preStop: { httpGet: { port: "admin" } } }],
    ["Set httpGet.port", { preStop: { httpGet: { path: "/stop" } } }],
  ])("%s (%#)", (fix, lifecycle) => {
    expect(findingsIn(withHook(lifecycle))).toMatchObject([
      { id: "hook-cannot-run", fix: expect.stringContaining(fix) },
    ]);
  });

  test.each([
    runs("sh", "-c", 'sleep "$1"', "sh", "4"),
    runs("sh", "-c", "sleep 4", "--"),
    runs("bash", "-euo", "pipefail", "-c", "--", "sleep 4"),
    runs("sh", "/stop.sh", "a b"),
    runs("/opt/my app/stop"),
    runs("timeout", "9", "sh", "-c", "a && b"),
    runs("cmd", "/c", "drain", "&&", "stop"),
    { preStop: { httpGet: { port: 9000 } } },
    { preStop: { exec: null, sleep: { seconds: 4 } } },
  ])("%j can", (lifecycle) => {
    expect(idsIn(withHook(lifecycle))).toEqual([]);
  });

  test("a port's name counts only in the hook's own container", () => {
    const lifecycle = { preStop: { httpGet: { port: "admin" } } };
    const ports = [{ name: "admin", containerPort: 81 }];
    const beside = { initContainers: [{ restartPolicy: "Always", ports }] };
    expect(idsIn(workload({ container: { lifecycle, ports } }))).toEqual([]);
    expect(idsIn(workload({ container: { lifecycle }, pod: beside }))).toEqual(["hook-cannot-run"]);
  });

  test("no finding quotes a command", () => {
    const hooks = [runs("drain --token hunter2"), script("kill hunter2 1; sleep 5"), runs("sh", "-c", "a", "hunter2")];
    const findings = hooks.flatMap((hook) => findingsIn(withHook(hook)));
    expect([findings.length, JSON.stringify(findings).includes("hunter2")]).toEqual([3, false]);
  });
});

test.each<[boolean, string, object?]>([
  [true, "gcr.test/distroless/static-debian12:nonroot"],
  [true, "shop:2.1-distroless@sha256:00"],
  [true, "mcr.test/dotnet/aspnet:9.0-noble-chiseled", runs("sleep", "5")],
  [true, "cgr.dev/chainguard/python"],
  [true, "shop:3-scratch"],
  [false, "gcr.test/distroless/base:debug-nonroot"],
  [false, "cgr.dev/chainguard/python:latest-dev"],
  [false, "cgr.dev/chainguard/wolfi-base"],
  [false, "r.test/scratch/shop:1"],
  [false, "shop:2.1-distroless", runs("/shop", "drain")],
  [false, "shop:2.1-distroless", sleeps(5)],
])("hook-not-in-image is %s for %s", (isFound, image, lifecycle = script("sleep 5")) => {
  expect(idsIn(withHook(lifecycle, image))).toEqual(isFound ? ["hook-not-in-image"] : []);
});

test("a volume may bring the program that the image lacks", () => {
  const container = { image: "shop:distroless", lifecycle: runs("/opt/bin/sleep", "5") };
  expect(idsIn(...mounting("", container))).toEqual([]);
});

describe("the order of a hook's steps", () => {
  const STOPS = [
    ...["/usr/sbin/nginx -s quit", "nginx -c /etc/n.conf -s stop", "apachectl -k graceful-stop", "httpd -k stop"],
    ...[
      "kill 1",
      "kill -s TERM 1",
      "kill -15 1",
      "kill -SIGUSR1 $(pidof haproxy)",
      "kill -QUIT `cat /run/php-fpm.pid`",
    ],
    ...["pkill -QUIT php-fpm", "killall -3 nginx", "pkill -f gunicorn", "service nginx stop"],
    ...["curl -X POST localhost:9901/quitquitquit", "wget -qO- --post-data= http://127.0.0.1:9901/drain_listeners"],
  ];

  test.each(STOPS)("%s", (stop) => {
    expect(idsIn(withHook(script(`${stop}; sleep 9`)))).toEqual(["hook-stops-first"]);
    expect(idsIn(withHook(script(`echo bye\n${stop} || true\nwhile busy; do sleep 1; done`)))).toEqual([
      "hook-stops-first",
    ]);
    expect(idsIn(withHook(script(stop)))).toEqual(["hook-does-not-wait"]);
    expect(idsIn(withHook(script(`sleep 5 && ${stop}; until gone; do sleep 1; done`)))).toEqual([]);
  });

  test.each<[string[], string, string?]>([
    [["hook-does-not-wait (info)"], "sleep 5; nginx -s quit"],
    [[], "sleep 5; nginx -s quit", "docker.io/library/nginx:1.27-alpine"],
    [["server-cuts-requests (info)"], "sleep 5; kill -QUIT 1", "php:8-fpm"],
    [[], "sleep 5", "php:8-apache"],
    [["hook-stops-first"], "kill -USR1 1; sleep 5", "haproxy:3"],
    [[], "sleep 5; kill 1"],
    [[], "sleep 5; killall -w -QUIT nginx"],
    [["hook-does-not-wait"], "echo stopping"],
    [["hook-does-not-wait"], "curl -XPOST localhost:9901/healthcheck/fail"],
    [[], "curl -XPOST localhost:9901/healthcheck/fail; sleep 9"],
    [[], "curl -XPOST 'localhost:9901/drain_listeners?graceful'; sleep 9"],
    [[], "curl -XPOST localhost:15020/quitquitquit; sleep 9"],
    [[], "touch /tmp/unready; sleep 9"],
    [[], "kill -3 1; sleep 9", "temurin"],
    [[], "kill -HUP 1; sleep 9"],
    [[], "pkill cron; sleep 9"],
    [[], "nginx -s reload; sleep 9"],
    [[], "deregister; nginx -s quit; sleep 9"],
    [[], "sleep $DELAY; nginx -s quit; sleep 9"],
    [[], "if idle; then nginx -s quit; fi; sleep 9"],
    [[], "echo $(drain)"],
  ])("%j for %s", (ids, text, image) => {
    expect(idsIn(withHook(script(text), image))).toEqual(ids);
  });

  test("a script in a ConfigMap is read", () => {
    const lifecycle = runs("/opt/bin/run.sh");
    expect(idsIn(...mounting("#!/bin/sh\nset -e\nnginx -s quit\nsleep 9", { lifecycle }))).toEqual([
      "hook-stops-first",
    ]);
    expect(idsIn(...mounting("#!/usr/bin/env bash\nsleep 40", { lifecycle }))).toEqual(["hook-exceeds-grace"]);
    expect(idsIn(...mounting("#!/usr/bin/python3\nsleep 40", { lifecycle }))).toEqual([]);
    expect(idsIn(...mounting("#!/bin/sh\nslow() {\nsleep 40\n}\n/opt/bin/run.sh", { lifecycle }))).toEqual([]);
    expect(idsIn(...mounting("#!/bin/sh\n/opt/bin/run.sh", { lifecycle }))).toEqual([]);
  });

  test("a hook's time is the sum of its sleeps, whatever else it does at once", () => {
    const step = fc.oneof(
      fc.integer({ min: 1, max: 50 }),
      fc.constantFrom("echo 'sleep 9'", "nginx -s reload", "drain"),
    );
    const property = fc.property(fc.array(step), fc.constantFrom("; ", " && ", "\n"), (steps, separator) => {
      const text = [30, ...steps].map((it) => (typeof it === "number" ? `sleep ${it}` : it)).join(separator);
      const seconds = steps.filter(Number.isInteger).reduce((sum, it) => sum + it, 30);
      expect(findingsIn(withHook(script(text)))[0].message).toContain(`takes ${seconds} s`);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("a hook that outlasts the grace period", () => {
  test.each([
    runs("sleep", "infinity"),
    runs("/bin/sleep", "INF"),
    runs("tail", "-f", "/dev/null"),
    script("exec sleep infinity"),
    script("echo bye > /proc/1/fd/1; sleep 5 && sleep inf; nginx -s quit"),
  ])("%j never ends", (lifecycle) => {
    expect(findingsIn(withHook(lifecycle))).toMatchObject([
      { id: "hook-exceeds-grace", fix: "lifecycle: { preStop: { exec: null, sleep: { seconds: 5 } } }" },
    ]);
  });

  test.each(["nginx -s quit", "kill 1", "kill -USR2 1", "drain", "drain &", "touch /tmp/stop", "echo stop > /run/ctl"])(
    "an endless sleep after %s may end with the container",
    (stop) => expect(idsIn(withHook(script(`sleep 5\n${stop}\nsleep infinity`)))).toEqual([]),
  );

  test("a long sleep after the stop ends with the container too", () => {
    expect(idsIn(withHook(script("sleep 5; nginx -s quit; sleep 600")))).toEqual([]);
    expect(idsIn(withHook(script("sleep 600; nginx -s quit; sleep 5")))).toEqual(["hook-exceeds-grace"]);
    const drain = "sleep 5; curl -X POST localhost:9901/drain_listeners; sleep 600";
    expect(idsIn(withHook(script(drain)))).toEqual(["hook-exceeds-grace"]);
  });

  const WAIT = { env: [{ name: "WAIT", value: "45" }] };
  const FROM = { configMapRef: { name: "web" } };
  test.each<[number | undefined, string, object]>([
    [45, "sleep $WAIT", WAIT],
    [45, 'sleep "${WAIT}s"', WAIT],
    [45, "sleep ${WAIT:-5} 2>&1", WAIT],
    [50, "sleep 5 $WAIT", WAIT],
    [45, "sh -c 'sleep $WAIT'", WAIT],
    [40, "WAIT=40; sleep $WAIT", WAIT],
    [60, "sleep $WAIT", { envFrom: [FROM] }],
    [60, "sleep $APP_WAIT", { envFrom: [{ ...FROM, prefix: "APP_" }] }],
    [60, "sleep $A", { env: [{ name: "A", valueFrom: { configMapKeyRef: { name: "web", key: "WAIT" } } }] }],
    [undefined, "sleep $WAIT", { envFrom: [FROM, { secretRef: { name: "web" } }] }],
    [undefined, "sleep $WAIT", { envFrom: [FROM], env: [{ name: "WAIT", value: "5" }] }],
    [undefined, "sleep $WAITING", WAIT],
    [undefined, "sleep ${WAIT:-45}", {}],
    [undefined, "WAIT=5; sleep $WAIT", WAIT],
    [undefined, "WAIT=5 sh -c 'sleep $WAIT'", WAIT],
    [undefined, "read WAIT < /etc/wait; sleep $WAIT", WAIT],
    [undefined, ". /etc/profile; sleep $WAIT", WAIT],
  ])("%s s for %s (%#)", (seconds, text, variables) => {
    const own = workload({ container: { lifecycle: script(text), ...variables } });
    expect(findingsIn(own, configMap({ WAIT: "1m" })).map(({ message }) => message)).toEqual(
      seconds ? [expect.stringContaining(`takes ${seconds} s`)] : [],
    );
  });
});

describe("which container needs the hook", () => {
  const container = (name: string, image: string, port?: number, lifecycle?: object) => ({
    name,
    image,
    lifecycle,
    readinessProbe: {},
    ports: port ? [{ name: `${name}-port`, containerPort: port }] : [],
  });
  const [app, hookedApp] = [container("app", "shop", 80), container("app", "shop", 80, sleeps(5))];
  const front = container("front", "r.test/oauth2-proxy:7", 4180);
  const found = (pod: object, targetPort?: number | string) =>
    findingsIn(workload({ pod }), ...(targetPort ? [service([{ port: 1, targetPort }])] : [])).map(
      ({ id, message }) => `${id} ${message.split(" ")[1]}`,
    );

  test.each<[string[], object[], (number | string)?]>([
    [["no-prestop app"], [container("audit", "audit", 81, sleeps(5)), app], "app-port"],
    [["no-prestop app"], [container("ship", "fluent-bit", 2020, sleeps(5)), app]],
    [[], [container("audit", "audit", 81), hookedApp], 80],
    [[], [container("a", "a", undefined, sleeps(5)), container("b", "b")], 80],
    [["no-prestop container"], [container("a", "a"), container("b", "b")], 80],
    [["proxy-stops-first front"], [hookedApp, front], 4180],
    [["proxy-stops-first front"], [hookedApp, front]],
    [["proxy-stops-first front", "no-prestop app"], [app, front], "front-port"],
    [["no-prestop app"], [app, { ...front, lifecycle: sleeps(5) }], 4180],
    [[], [hookedApp, front], 80],
    [[], [hookedApp, { ...front, args: ["--shutdown-delay=10s"] }], 4180],
    [["no-prestop static"], [container("static", "nginx", 80), container("sync", "git-sync")], 80],
    [[], [container("static", "nginx", 80, sleeps(5)), container("stats", "nginx-prometheus-exporter", 9113)], 80],
    [["proxy-stops-first sql"], [hookedApp, container("sql", "r.test/cloud-sql-proxy:2")], 80],
    [[], [hookedApp, { ...container("sql", "cloud-sql-proxy"), args: ["--max-sigterm-delay=20s"] }], 80],
    [[], [hookedApp, container("istio-proxy", "istio/proxyv2", 15090)], 80],
  ])("%j (%#)", (findings, containers, targetPort) => {
    expect(found({ containers }, targetPort)).toEqual(findings);
  });

  test("a native sidecar outlives the app, so the app needs the hook", () => {
    const initContainers = [{ ...front, restartPolicy: "Always" }];
    expect(found({ containers: [hookedApp], initContainers }, 4180)).toEqual([]);
    expect(found({ containers: [app], initContainers }, 4180)).toEqual(["no-prestop app"]);
  });

  test("a port that only peers use needs none", () => {
    const peers = other("Service", {
      selector: { app: "web" },
      clusterIP: "None",
      ports: [{ port: 80 }, { port: 81 }],
    });
    expect(idsIn(workload({ pod: { containers: [hookedApp, container("vote", "vote", 81)] } }), peers)).toEqual([]);
  });
});

describe("a shell that does not stay PID 1", () => {
  const [EXECS, STAYS] = ["#!/bin/bash\nprepare\nexec shop --port 80\n", "#!/bin/bash\nprepare\nshop --port 80\n"];

  test.each<[string[], string, object, object?, object?]>([
    [[], "", { command: ["bash", "-c", "shop --port 80"] }],
    [[], "", { command: ["sh", "-c", "shop"], image: "node:22-alpine" }],
    [["shell-as-pid1"], "", { command: ["sh", "-c", "shop"], image: "node:22" }],
    [["shell-as-pid1"], "", { command: ["bash", "-c", "shop > log"] }],
    [["shell-as-pid1"], "", { command: ["bash", "-c", "npm start"] }],
    [["shell-as-pid1 (info)"], "", { command: ["bash", "-c", "prepare; shop"] }],
    [["shell-as-pid1"], "", { command: ["bash", "-c", "shop; echo stopped"] }],
    [[], EXECS, { command: ["bash", "-ec"], args: ["/opt/bin/run.sh"] }],
    [["shell-as-pid1 (info)"], EXECS, { command: ["sh", "-c", "/opt/bin/run.sh"] }],
    [[], EXECS, { command: ["sh", "-c", "exec /opt/bin/run.sh"] }],
    [[], EXECS, { command: ["sh", "/opt/bin/run.sh"] }],
    [[], ". /lib/start.sh", { command: ["sh", "/opt/bin/run.sh"] }],
    [["shell-as-pid1"], "exec yarn start", { command: ["sh", "/opt/bin/run.sh"] }],
    [["shell-as-pid1"], STAYS, { command: ["bash", "-c", "/opt/bin/run.sh"] }],
    [["shell-as-pid1"], STAYS, { command: ["./run.sh"], workingDir: "/opt/bin" }],
    [["shell-as-pid1"], STAYS, { command: ["/start"] }, { mountPath: "/start", subPath: "run.sh" }],
    [["shell-as-pid1"], STAYS, { command: ["/opt/bin/go"] }, {}, { items: [{ key: "run.sh", path: "go" }] }],
    [[], STAYS, { command: ["/opt/binrun.sh"] }],
  ])("%j (%#)", (ids, text, container, mount, source) => {
    expect(idsIn(...mounting(text, container, mount, source))).toEqual(ids);
  });
});

describe("the app's own timeout", () => {
  const env = (name: string, value: string) => ({ env: [{ name, value }] });
  const secondsOf = (...objects) =>
    findingsIn(...objects).map(({ id, message }) => /may take (\d+) s/.exec(message)?.[1] ?? id);

  test.each<[number | undefined, object]>([
    [95, { args: ["--http.shutdown-timeout", "1m30s"] }],
    [45, { args: ["--shutdown_grace_period=40"] }],
    [305, { command: ["gunicorn", "--graceful-timeout", "300"] }],
    [45, { command: ["sh", "-c", "exec uvicorn a:b --timeout-graceful-shutdown $WAIT"], ...env("WAIT", "40") }],
    [45, { command: ["bundle", "exec", "sidekiq", "-t", "40"] }],
    [45, env("GUNICORN_CMD_ARGS", "--workers 2 --graceful-timeout=40")],
    [45, env("SPRING_LIFECYCLE_TIMEOUT_PER_SHUTDOWN_PHASE", "40000")],
    [45, env("JAVA_TOOL_OPTIONS", "-Xmx1g -Dspring.lifecycle.timeout-per-shutdown-phase=PT40S")],
    [205, env("ASPNETCORE_SHUTDOWNTIMEOUTSECONDS", "200")],
    [65, env("HostOptions__ShutdownTimeout", "00:01:00")],
    [45, env("SHUTDOWN_TIMEOUT_MS", "40000")],
    [35, { args: ["--shutdown-delay=10s", "--shutdown-timeout=20s"] }],
    [undefined, { args: ["--shutdown-timeout=25s"] }],
    [undefined, { args: ["--shutdown-timeout=20s"], ...env("SHUTDOWN_TIMEOUT", "90s") }],
    [undefined, env("SHUTDOWN_TIMEOUT", "5000")],
    [undefined, env("SPRING_LIFECYCLE_TIMEOUT_PER_SHUTDOWN_PHASE", "60")],
    [undefined, { command: ["gunicorn", "--timeout", "300", "-t", "300"] }],
    [undefined, { args: ["--vm-shutdown-timeout=10m", "--error-grace-period=90s"] }],
  ])("%s (%#)", (seconds, container) => {
    expect(secondsOf(workload({ container }))).toEqual(seconds ? [String(seconds)] : []);
  });

  test("is read from a ConfigMap only where the container gets it", () => {
    const settings = configMap({ SHUTDOWN_TIMEOUT: "50s", wait: "60s" });
    const envFrom = [{ configMapRef: { name: "web" } }];
    const valueFrom = { configMapKeyRef: { name: "web", key: "wait" } };
    const using = (container: object) => secondsOf(workload({ container }), settings);
    expect(using({ envFrom })).toEqual(["55"]);
    expect(using({ env: [{ name: "APP_SHUTDOWN_TIMEOUT", valueFrom }] })).toEqual(["65"]);
    expect(using({ envFrom, env: [{ name: "SHUTDOWN_TIMEOUT", valueFrom: { secretKeyRef: {} } }] })).toEqual([]);
    expect(using({})).toEqual([]);
  });

  test.each<[string[], string]>([
    [["50"], "spring:\r\n  lifecycle:\r\n    timeout-per-shutdown-phase: 45s\r\n"],
    [["50"], "graceful_timeout = 45 # for exports"],
    [["245"], "worker_shutdown_timeout 240s;"],
    [["50"], '{\n  "shutdownTimeoutSeconds": 45,\n}'],
    [[], "# graceful_timeout = 45"],
  ])("%j in the file %j", (seconds, text) => {
    expect(secondsOf(...mounting(text, {}))).toEqual(seconds);
  });

  test("an app that delays its own stop needs no hook", () => {
    expect(idsIn(workload({ container: { lifecycle: null, args: ["--shutdown-delay-duration=10s"] } }))).toEqual([]);
  });
});
