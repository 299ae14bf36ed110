import { describe, expect, test } from "vitest";
import { configMap, findingsIn, runs, service, sleeps, workload } from "./testing/manifests.js";

const QUIT = "kill -QUIT 1; while kill -0 1; do sleep 1; done";
const NGINX = { image: "shop:1", command: ["nginx"] };
const FOR_NGINX = "For nginx, recognised by its command `nginx`: ";
const KEEP_ALIVE = "Put `keepalive_time 2s;` in the http block of nginx.conf";
const SLEEP = "lifecycle: { preStop: { sleep: { seconds: 5 } } }";
const hook = (script: string, first = ""): string =>
  `lifecycle: { preStop: { ${first}exec: { command: [sh, -c, "${script}"] } } }`;

const fixesOf = (rule: string, container: object, pod = {}, ...more) =>
  findingsIn(workload({ container, pod }), service([{ port: 80 }]), ...more)
    .filter(({ id }) => id === rule)
    .map(({ fix }) => fix);

function fixesWithFile(rule: string, container: object, text: string) {
  const mounted = { ...container, volumeMounts: [{ name: "config", mountPath: "/config" }] };
  return fixesOf(
    rule,
    mounted,
    { volumes: [{ name: "config", configMap: { name: "web" } }] },
    configMap({ file: text }),
  );
}

describe("a container with no hook", () => {
  test.each<[object, string]>([
    [NGINX, `${FOR_NGINX}${hook(`sleep 5; ${QUIT}`)}. ${KEEP_ALIVE}`],
    [{ image: "nginx:1.27" }, `For nginx, recognised by its image \`nginx:1.27\`: ${SLEEP}. ${KEEP_ALIVE}`],
    [{ ...NGINX, image: "shop:distroless" }, `${FOR_NGINX}${SLEEP}. Give its image STOPSIGNAL SIGQUIT. ${KEEP_ALIVE}`],
    [
      { command: ["gunicorn", "app:app"] },
      `For gunicorn, recognised by its command \`gunicorn\`: ${SLEEP}, and terminationGracePeriodSeconds: 40`,
    ],
    [{ image: "nginx/nginx-prometheus-exporter:1.4" }, SLEEP],
    [{ image: "busybox", command: ["httpd", "-f"] }, SLEEP],
  ])("%j", (container, fix) => {
    expect(fixesOf("no-prestop", { ...container, lifecycle: null })).toEqual([fix]);
  });

  test("is not told to add a setting that it has", () => {
    const fixesWith = (text: string) => fixesWithFile("no-prestop", { ...NGINX, lifecycle: null }, text);
    expect(fixesWith("keepalive_time 1s;")).toEqual([FOR_NGINX + hook(`sleep 5; ${QUIT}`)]);
    expect(fixesWith("keepalive_timeout 65;")[0]).toContain(KEEP_ALIVE);
  });

  test("is told to look for the mark, though it has other middleware", () => {
    const fixWith = (text: string) => fixesWithFile("no-prestop", { command: ["uvicorn"], lifecycle: null }, text)[0];
    expect(fixWith('@app.middleware("http")')).toContain("Put the lines that docs/servers.md has for uvicorn");
    expect(fixWith('if os.path.exists("/tmp/stopping"):')).not.toContain("Put the lines");
  });

  test("waits longer behind a proxy", () => {
    const containers = [
      { name: "nginx", ...NGINX, ports: [{ containerPort: 80 }] },
      { name: "php", image: "shop:1", command: ["php-fpm"] },
    ];
    expect(fixesOf("proxy-stops-first", {}, { containers })).toEqual([
      `${FOR_NGINX}${hook(`sleep 5; ${QUIT}`)}. ${KEEP_ALIVE}`,
    ]);
    expect(fixesOf("no-prestop", {}, { containers })).toEqual([expect.stringContaining(hook(`sleep 10; ${QUIT}`))]);
  });
});

describe("server-cuts-requests", () => {
  const RULE = "server-cuts-requests";

  test("adds the signal to a hook that only waits", () => {
    expect(findingsIn(workload({ container: { ...NGINX, lifecycle: sleeps(4) } }))).toMatchObject([
      {
        id: RULE,
        severity: "info",
        message: "Container web can cut its open requests after its hook, unless its image has STOPSIGNAL SIGQUIT.",
        fix: FOR_NGINX + hook(`sleep 4; ${QUIT}`, "sleep: null, "),
      },
    ]);
  });

  test("does not signal PID 1 where that is the pod's", () => {
    expect(fixesOf(RULE, NGINX, { shareProcessNamespace: true })).toEqual([
      `${FOR_NGINX}Give its image STOPSIGNAL SIGQUIT`,
    ]);
  });

  test.each<[string, object]>([
    ["an image with the signal", { image: "nginx:1.27" }],
    ["a stopSignal", { ...NGINX, lifecycle: { ...sleeps(5), stopSignal: "SIGQUIT" } }],
    ["a hook that stops the server", { ...NGINX, lifecycle: runs("sh", "-c", `sleep 5; ${QUIT}`) }],
    ["no hook", { ...NGINX, lifecycle: null }],
    ["a server that drains on SIGTERM", { command: ["puma"] }],
    ["an unknown server", { image: "shop:1" }],
  ])("has nothing to say about %s", (_, container) => {
    expect(fixesOf(RULE, container)).toEqual([]);
  });

  test("leaves room in the grace period for the timeout that it advises", () => {
    expect(fixesOf(RULE, { image: "php:8-fpm", lifecycle: sleeps(20) })).toEqual([
      expect.stringContaining(": terminationGracePeriodSeconds: 40. Put `process_control_timeout = 15s`"),
    ]);
  });

  test("asks for a setting whatever the hook does", () => {
    expect(fixesOf(RULE, { image: "php:8-fpm", lifecycle: runs("/bin/deregister") })).toEqual([
      expect.stringContaining("Put `process_control_timeout = 15s`"),
    ]);
  });

  test("asks php-fpm to wait for its workers, unless a line that is no comment does", () => {
    const fixesWith = (text: string) => fixesWithFile(RULE, { image: "php:8-fpm" }, text);
    expect(fixesWith("[global]\n;process_control_timeout = 0")).toEqual([
      expect.stringContaining("Put `process_control_timeout = 15s` in the [global] section"),
    ]);
    expect(fixesWith("[global]\nprocess_control_timeout = 20s")).toEqual([]);
  });
});
