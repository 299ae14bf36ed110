/** What a real nginx and a real Traefik log on loopback, for each way in which a request can end. */
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import getPort from "get-port";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { NEVER } from "../basics/wait.js";
import { drainlabHome } from "../cluster/host/context.js";
import { withClusterLock } from "../cluster/host/lock.js";
import { installProgram } from "../provision/node-image/program-image.js";
import { installTraefik } from "../provision/node-image/traefik-image.js";
import { findConda } from "../provision/tools/conda.js";
import { NGINX_LOG_FORMAT } from "./testing/lines.js";
import { outcomeOf, readOne } from "./testing/read.js";

const hasNoGateways = process.env.CI !== "true" && (process.platform !== "linux" || !(await findConda()));

const INGRESS_NGINX =
  '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent" ' +
  "$request_length $request_time [$proxy_upstream_name] [] $upstream_addr $upstream_response_length " +
  "$upstream_response_time $upstream_status $request_id";
const TIMEOUT = "2s";

const COLUMNS = ["ingress-nginx", "nginx", "traefik-json", "traefik-common"];
/** The host, the path, and the outcome in each format. The last outcome holds for the columns after it too. */
const CASES = [
  ["app", "/200", "answered"],
  ["app", "/404", "answered"],
  ["app", "/500", "app-error"],
  ["app", "/502", "app-error"],
  ["app", "/503", "app-error"],
  ["app", "/504", "app-error"],
  ["app", "/empty-502", "app-error"],
  ["app", "/upgrade", "answered"],
  ["closed", "/refused", "no-answer", "not-connected", "no-answer"],
  ["app", "/cut", "no-answer", "dropped", "no-answer"],
  ["app", "/cut-post", "no-answer", "dropped", "dropped", "no-answer"],
  ["app", "/cut-body", "answered", "answered", "dropped-or-abandoned", "answered"],
  ["app", "/hang", "timed-out"],
  ["app", "/leave", "abandoned"],
  ["app", "/leave-body", "answered", "answered", "dropped-or-abandoned", "answered"],
  ["retry", "/retried", "no-answer, answered", "not-connected, answered", "answered"],
  ["none", "/no-server", "no-pod"],
];

describe.skipIf(hasNoGateways)("real gateways", () => {
  const folder = mkdtempSync(join(tmpdir(), "drainlab-gateways-"));
  const [children, ports] = [[], {}];
  let [client, pod] = [undefined, ""];

  const app = createServer((request, response) => {
    const path = request.url.split("?")[0];
    if (path === "/cut" || path === "/cut-post") request.resume().on("end", () => request.socket.destroy());
    else if (path === "/cut-body") response.write("half", () => request.socket.end());
    else if (path === "/leave-body") response.write("half");
    else if (path === "/leave") client.destroy();
    else if (path === "/empty-502") response.writeHead(502).end();
    else if (path !== "/hang") response.writeHead(Number(path.slice(1)) || 200).end("the answer of the app itself");
  }).on("upgrade", (_, socket) =>
    socket.end("HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n"),
  );

  function startNginx(program, closed) {
    const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((it) => `${it}_temp_path ${folder};`);
    const config = `${process.getuid() === 0 ? "user root root;" : ""} daemon off; master_process off; pid ${folder}/pid;
      error_log stderr; events {}
      http {
        ${temporary.join(" ")}
        log_format ingress '${INGRESS_NGINX}'; access_log ${folder}/ingress-nginx.log ingress;
        log_format own '${NGINX_LOG_FORMAT}'; access_log ${folder}/nginx.log own;
        upstream app { server ${pod} max_fails=0; }
        upstream closed { server ${closed}; }
        upstream retry { server ${closed} max_fails=0; server ${pod} backup; }
        upstream none { server ${closed} down; server ${pod} down; }
        proxy_read_timeout ${TIMEOUT}; proxy_buffering off; proxy_http_version 1.1;
        proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection $http_connection;
        server { listen 127.0.0.1:${ports.nginx}; location / { set $proxy_upstream_name $host; proxy_pass http://$host; } }
      }`;
    writeFileSync(join(folder, "nginx.conf"), config);
    return execa(program, ["-e", "stderr", "-c", join(folder, "nginx.conf")], { reject: false });
  }

  function startTraefik(program, closed, format) {
    const servers = { app: [pod], closed: [closed], retry: [closed, pod], none: [] };
    const each = (valueOf) => Object.fromEntries(Object.keys(servers).map((name) => [name, valueOf(name)]));
    const urls = (name) => (name === "none" ? undefined : servers[name].map((it) => ({ url: `http://${it}` })));
    const http = {
      routers: each((name) => ({
        rule: `Host(\`${name}\`)`,
        service: name,
        middlewares: name === "retry" ? [name] : undefined,
      })),
      services: each((name) => ({ loadBalancer: { servers: urls(name), passHostHeader: true } })),
      middlewares: { retry: { retry: { attempts: 2 } } },
    };
    writeFileSync(join(folder, `${format}.yaml`), JSON.stringify({ http }));
    const settings = [
      `entryPoints.web.address=127.0.0.1:${ports[format]}`,
      `providers.file.filename=${folder}/${format}.yaml`,
      `serversTransport.forwardingTimeouts.responseHeaderTimeout=${TIMEOUT}`,
      `accessLog.format=${format.replace("traefik-", "")}`,
      `accessLog.filePath=${folder}/${format}.log`,
      "accessLog.fields.headers.names.User-Agent=keep",
      "global.checkNewVersion=false",
    ];
    return execa(
      program,
      settings.map((it) => `--${it}`),
      { extendEnv: false, env: {}, reject: false, cwd: folder },
    );
  }

  let count = 0;
  async function logOf(format, host, path) {
    const target = `${path}?n=${++count}.`;
    const headers = [`Host: ${host}`, 'User-Agent: a" 7 "b" "http://10.6.6.6:80" 1ms'];
    headers.push(...(path === "/upgrade" ? ["Connection: Upgrade", "Upgrade: websocket"] : ["Connection: close"]));
    const [method, rest] = path === "/cut-post" ? ["POST", "Content-Length: 2\r\n\r\n{}"] : ["GET", "\r\n"];
    const socket = (client = connect(ports[format], "127.0.0.1").on("error", () => undefined));
    socket.on("data", () => path === "/leave-body" && socket.destroy());
    socket.write(`${method} ${target} HTTP/1.1\r\n${headers.join("\r\n")}\r\n${rest}`);
    await once(socket, "close");
    const lines = () =>
      readFileSync(join(folder, `${format}.log`), "utf8")
        .split("\n")
        .slice(0, -1);
    return vi.waitUntil(() => lines().find((line) => line.includes(target)), { timeout: 9000, interval: 10 });
  }

  beforeAll(async () => {
    const install = (name, how) =>
      withClusterLock({ home: join(drainlabHome(), "tests", name), signal: NEVER, note: () => undefined }, how);
    const traefik = await install("traefik", installTraefik);
    const nginx = await install("nginx", (context) => installProgram("nginx", "1.30.0", context));
    await once(app.listen(0, "127.0.0.1"), "listening");
    pod = `127.0.0.1:${app.address().port}`;
    const closed = `127.0.0.1:${await getPort({ host: "127.0.0.1" })}`;
    for (const format of COLUMNS) ports[format] = await getPort({ host: "127.0.0.1" });
    ports["ingress-nginx"] = ports.nginx;
    children.push(startNginx(nginx, closed), ...COLUMNS.slice(2).map((it) => startTraefik(traefik, closed, it)));
    for (const format of COLUMNS) {
      const isUp = async () => expect(await logOf(format, "app", "/200")).toContain(pod);
      await vi.waitFor(isUp, { timeout: 60_000, interval: 200 });
    }
  }, 900_000);

  afterAll(async () => {
    for (const child of children) child.kill("SIGKILL");
    await Promise.all(children);
    app.close().closeAllConnections();
    rmSync(folder, { recursive: true });
  });

  describe.each(COLUMNS)("%s", (format) => {
    const logFormat = format === "nginx" ? NGINX_LOG_FORMAT : undefined;

    test.each(CASES)("%s %s", async (host, path, ...outcomes) => {
      const sentAtMs = Date.now();
      const line = await logOf(format, host, path);
      expect(outcomeOf(line, logFormat), line).toBe(outcomes[COLUMNS.indexOf(format)] ?? outcomes.at(-1));

      const { startMs, errorMs, service, attempts } = readOne(line, logFormat);
      expect(service.replace("@file", "")).toBe(host);
      if (host === "app") expect(attempts[0].address).toBe(pod);
      // nginx reads its clocks once for each turn of its loop, and they tick coarsely.
      const slackMs = errorMs + 20;
      expect(startMs).toBeGreaterThan(sentAtMs - slackMs);
      expect(startMs + (attempts[0]?.tookMs ?? 0)).toBeLessThan(Date.now() + slackMs);
    });
  });
});
