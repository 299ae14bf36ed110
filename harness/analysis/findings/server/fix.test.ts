import { describe, expect, test } from "vitest";
import { seenInManifest } from "../../../manifests/lint/containers/server.js";
import { runs, sleeps, workload } from "../../../manifests/lint/testing/manifests.js";
import type { SeenContainer } from "../../../model/seen-server.js";
import { SERVICE, verify } from "../../../plan/own-service/testing/verify.js";
import { applied, hasKubectl, patchesFor, recorded } from "../../patch/testing/patched.js";
import { examine, insert, judge, type Written } from "../../testing/record.js";
import { exiting, running, seeing } from "../../testing/servers.js";
import { closedAt, exitedAt, unsigned, users, withStraight } from "../../testing/users.js";
import { evidenceOf } from "../evidence.js";
import { knownServerFix } from "./fix.js";

const QUIT = "kill -QUIT 1; while kill -0 1; do sleep 1; done";
const SLEEP = "lifecycle: { preStop: { sleep: { seconds: 5 } } }";
const KEEP_ALIVE = "keepalive_time 2s;";
const FPM_TIMEOUT = "process_control_timeout = 15s";
const NGINX = running("nginx", "nginx");
const FPM = running("php", "php-fpm8.4");

const hook = (seconds: number, first = ""): string =>
  `lifecycle: { preStop: { ${first}exec: { command: [sh, -c, "sleep ${seconds}; ${QUIT}"] } } }`;
const fixOf = (written: Written) => knownServerFix(evidenceOf(examine(written).examined));
const codeOf = (written: Written) => fixOf(written)?.changes.map(({ code }) => code);
const closing = (written: Written, type: string): Written =>
  ["a-1", "b-1"].reduce((all, pod) => insert(all, "own", "probe", 9900, { type, pod }), written);

test("every loss of plain nginx has the same, whole fix", () => {
  const { findings } = judge(seeing(exiting(), [NGINX]));
  const fix = [
    "By default, on SIGTERM nginx cuts every open request. So wait until the routes have gone, end kept-alive connections with an answer, and stop nginx with SIGQUIT:",
    `${hook(5)} # in the container nginx`,
    "# in the http block of nginx.conf:",
    KEEP_ALIVE,
  ].join("\n");
  expect(Object.fromEntries(findings.map((it) => [it.id, it.fix]))).toEqual({
    "routed-after-close": fix,
    "cut-in-flight": fix,
  });
});

describe("nginx", () => {
  const BY_IMAGE = [SLEEP, "STOPSIGNAL SIGQUIT", KEEP_ALIVE];

  test.each<[string, SeenContainer, object, string[]]>([
    ["under an init", running("nginx", "tini", "nginx"), {}, [hook(5), KEEP_ALIVE]],
    ["in an image with the signal", { ...NGINX, image: "nginx:1.27" }, {}, [SLEEP, KEEP_ALIVE]],
    ["in an image with no shell", { ...NGINX, image: "shop:distroless" }, {}, BY_IMAGE],
    ["in a pod that shares PID 1", { ...NGINX, pid1: "pause" }, { sharesProcesses: true }, BY_IMAGE],
  ])("%s", (_, container, more, code) => {
    expect(codeOf(seeing(exiting(), [container], more))).toEqual(code);
  });

  test("needs no setting if it ended its kept-alive connections with an answer", () => {
    expect(codeOf(seeing(closing(exiting(), "told-to-close"), [NGINX]))).toEqual([hook(5)]);
  });

  test.each([
    ["ingress", []],
    ["gateway", [KEEP_ALIVE]],
  ])("with only fresh connections to the %s, needs the settings %j", (via, settings) => {
    const evidence = evidenceOf(examine(seeing(exiting(), [NGINX])).examined);
    evidence.trial.traffic.streams = evidence.trial.traffic.streams.map(() => ({ via, connection: "fresh" }));
    expect(knownServerFix(evidence).changes.map(({ code }) => code)).toEqual([hook(5), ...settings]);
  });

  test("has its sleep action taken away", () => {
    expect(codeOf(seeing(exiting({ settings: { preStop: { sleep: 0 } } }), [NGINX]))?.[0]).toBe(
      hook(5, "sleep: null, "),
    );
  });

  test("keeps a hook of its own, and is not told to send the signal twice", () => {
    const after = (...exec: string[]) => codeOf(seeing(exiting({ settings: { preStop: { exec } } }), [NGINX]));
    expect(after("/bin/deregister")).toContain(QUIT);
    expect(after("sh", "-c", QUIT)).toEqual(["sleep 5", KEEP_ALIVE]);
  });
});

test("plain gunicorn needs a wait, and a grace period that outlasts its own timeout", () => {
  const written = seeing(closing(exiting({ cuts: false }), "not-kept-alive"), [running("app", "python3 gunicorn")]);
  expect(fixOf(written)?.advice).toBe(
    "By default, on SIGTERM gunicorn drains, but resets new connections. So wait until the routes have gone, and make the grace period outlast its own timeout of 30 s",
  );
  expect(codeOf(written)).toEqual([SLEEP, "terminationGracePeriodSeconds: 40"]);
});

test.each([
  ["waited behind busy workers", [{ atMs: 9600, endMs: 12_950 }], []],
  [
    "had been accepted, since a later one was answered",
    [
      { atMs: 9600, endMs: 12_950 },
      { atMs: 9950, endMs: 10_400 },
    ],
    ["--graceful-timeout=30"],
  ],
  [
    "was the only worker's, and nothing was answered as it was cut",
    [{ atMs: 6000, endMs: 9600 }],
    ["--graceful-timeout=30"],
  ],
])("gunicorn lost a request from before its signal that %s", (_, answered, flags) => {
  const lost = { atMs: 9700, endMs: 13_000, error: "ECONNRESET" };
  const pods = withStraight(unsigned({ settings: { preStop: null, graceSeconds: 30 } }), [...answered, lost]);
  const stopped = exitedAt(closedAt(closing(pods, "not-kept-alive"), "a", 13_000), "a", 13_000);
  const written = seeing(stopped, [running("app", "python3 gunicorn")]);
  expect(judge(written).causes).toEqual({ "cut-in-flight": 1 });
  expect(codeOf(written)).toEqual([SLEEP, "terminationGracePeriodSeconds: 40", ...flags]);
});

test("Express gets the time to end its kept-alive connections, and then for one more long request", () => {
  const written = seeing(exiting(), [running("app", "node")], { headers: ["X-Powered-By: Express"] });
  for (const entry of written.own.probe) if (entry.type === "start") entry.workMs = 20_000;
  // The hook takes 5 s, the closing 20 s and 3 s, the last request 20 s, and 5 s are spare.
  expect(codeOf(written)).toContain("terminationGracePeriodSeconds: 53");
});

test.skipIf(!hasKubectl).each([
  [["gunicorn", "shop:app"], ["gunicorn", "shop:app", "--keep-alive=0"], true],
  [["sh", "-c", "exec gunicorn shop:app"], ["sh", "-c", "exec gunicorn shop:app --keep-alive=0"], true],
  [["./start.sh"], ["./start.sh"], false],
])("the patch for a gunicorn that keeps connections alive makes %j into %j", async (command, patched, isEnough) => {
  const objects = [workload({ container: { command }, spec: { selector: { matchLabels: { app: "web" } } } })];
  const trials = recorded(await verify([...objects, SERVICE]));
  const seen = { ...seenInManifest({ name: "app", command }), ...running("app", "python3 gunicorn") };
  const written = seeing(exiting({ cuts: false, trial: { workload: trials[0].workload } }), [seen]);
  const [patch] = patchesFor(trials, [[fixOf(written)]]);
  expect((await applied(objects, patch.text)).pod.containers[0].command).toEqual(patched);
  expect(patch.isEnough).toBe(isEnough);
});

describe("php-fpm behind nginx", () => {
  const objectsWith = (lifecycle?: object) => {
    const containers = [
      { name: "nginx", image: "shop:1", ports: [{ containerPort: 80 }] },
      { name: "php", image: "shop:1", lifecycle },
    ];
    return [workload({ pod: { containers }, spec: { selector: { matchLabels: { app: "web" } } } })];
  };

  async function planned(lifecycle?: object) {
    const trials = recorded(await verify([...objectsWith(lifecycle), SERVICE]));
    return { trials, written: seeing(exiting({ trial: { workload: trials[0].workload } }), [NGINX, FPM]) };
  }

  test.each<[string, object | undefined, string[]]>([
    ["no hook", undefined, [hook(10)]],
    ["a sleep action", sleeps(2), [hook(10, "sleep: null, ")]],
    ["a hook of its own", runs("/bin/flush"), [`sleep 10; …; ${QUIT}`]],
    ["the right hook already", runs("sh", "-c", `sleep 10; ${QUIT}`), []],
  ])("with %s", async (_, lifecycle, code) => {
    expect(codeOf((await planned(lifecycle)).written)).toEqual([hook(5), ...code, KEEP_ALIVE, FPM_TIMEOUT]);
  });

  test.skipIf(!hasKubectl).each<[string, object | undefined, string[]]>([
    ["no hook", undefined, [`sleep 10; ${QUIT}`]],
    ["a sleep action", sleeps(2), [`sleep 10; ${QUIT}`]],
    ["a hook of its own", runs("/bin/flush"), [`sleep 10; "$@"; ${QUIT}`, "sh", "/bin/flush"]],
    ["the right hook already", runs("sh", "-c", `sleep 10; ${QUIT}`), [`sleep 10; ${QUIT}`]],
  ])("with %s gets a patch that leaves each container one action", async (_, lifecycle, words) => {
    const { trials, written } = await planned(lifecycle);
    const [patch] = patchesFor(trials, [[fixOf(written)]]);
    const { pod } = await applied(objectsWith(lifecycle), patch.text);
    expect(pod.containers.map((it) => it.lifecycle)).toEqual([
      runs("sh", "-c", `sleep 5; ${QUIT}`),
      runs("sh", "-c", ...words),
    ]);
    expect(patch.isEnough).toBe(false);
  });

  test("with a hook that is a call gets no patch that makes only the proxy wait", async () => {
    const { trials, written } = await planned({ preStop: { httpGet: { path: "/drain", port: 9000 } } });
    expect(patchesFor(trials, [[fixOf(written)]])).toEqual([undefined, undefined]);
  });
});

test.each<[string, SeenContainer]>([
  ["an unknown server", running("app", "shop")],
  ["two servers in one container", running("app", "tini", "nginx", "php-fpm")],
  ["nginx under a program that may keep the signal", running("app", "launcher", "nginx")],
])("the advice is general for %s", (_, container) => {
  const { findings } = judge(seeing(exiting(), [container]));
  expect(findings).toEqual(judge(exiting()).findings);
  expect(findings.find(({ id }) => id === "routed-after-close")?.fix).toMatch(/^Keep listening until the routes/);
});

test("a server's fix is not given for a pod that was not stopped in order", () => {
  expect(fixOf(seeing(exiting({ trial: { disruption: "force-delete" } }), [NGINX]))).toBeUndefined();
});

test.each([
  ["node", "X-Powered-By: Express", ["server.close(() => database.end());"]],
  ["python3 gunicorn", "Server: gunicorn", undefined],
])("%s gets a line of Node for its errors only if it is Node", (program, header, code) => {
  const written = unsigned({ requests: [{ atMs: 13_600, tookMs: 1, error: "503", pod: "a" }] });
  const { findings } = judge(seeing(written, [running("app", program)], { headers: [header] }));
  expect(findings.find(({ id }) => id === "error-while-stopping").changes?.map((it) => it.code)).toEqual(code);
});

test("a pass names its server, and has no fix", () => {
  expect(judge(seeing(users(), [NGINX]))).toMatchObject({ verdict: "pass", findings: [], server: { id: "nginx" } });
});

test.each<[SeenContainer[], string | undefined, object | undefined]>([
  [[running("app", "tini", "puma")], "tini", { id: "puma", name: "Puma", by: "its process `puma`" }],
  [
    [NGINX, FPM],
    "nginx",
    { id: "php-fpm", name: "php-fpm behind nginx", by: "its process `php-fpm8.4` and its process `nginx`" },
  ],
  [[{ name: "app", image: "httpd:2" }], undefined, { id: "apache", name: "Apache", by: "its image `httpd:2`" }],
  [[running("app", "sh -c", "shop")], "sh -c", undefined],
])("the result has PID 1 and the server (%#)", (containers, pid1, server) => {
  const result = judge(seeing(users(), containers));
  expect([result.pid1, result.server]).toEqual([pid1, server]);
});
