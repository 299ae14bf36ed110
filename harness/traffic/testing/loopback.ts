/** Servers on loopback, and the probe's clients for them. */
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http2";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa, execaSync } from "execa";
import { onTestFinished } from "vitest";
import { packageFile } from "../../basics/package-files.js";
import { errorOf } from "../probe/protocols/client.js";
import { streamOpenerOf } from "../probe/protocols/clients.js";

/** Returns its `address:port`. The server and its connections end with the test. */
export async function listen(server) {
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket.on("error", () => undefined)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => (server.close(), sockets.forEach((socket) => socket.destroy())));
  return `127.0.0.1:${server.address().port}`;
}

/** As `listen`, for an HTTP/2 server that hands each stream and its headers to `onStream`. */
export const serveHttp2 = (onStream) =>
  listen(
    createServer().on("stream", (stream, headers) =>
      onStream(
        stream.on("error", () => undefined),
        headers,
      ),
    ),
  );

export const userRequest = (user = {}, body?: string | Buffer) => ({
  id: "t1.1.1",
  workMs: 0,
  body: body === undefined ? undefined : Buffer.from(body),
  user: { method: "GET", path: "/", headers: { host: "shop" }, slow: false, ...user },
});

/** The error, or else the name of what was noticed, or else `ok`. */
export const nameOf = (outcome) => errorOf(outcome) ?? outcome.notLost ?? outcome.kind;

export function openStream(dialect, origin: string, request = userRequest(), memory = {}) {
  const resumed = [];
  let onOpen;
  const opened = new Promise((resolve) => (onOpen = resolve));
  const { outcome, leave } = streamOpenerOf(dialect)(origin, request, {
    memory,
    onOpen,
    onResumed: (it) => resumed.push(it),
  });
  onTestFinished(leave);
  return { opened, outcome, ended: outcome.then(nameOf), leave, memory, resumed };
}

/** One of the sample servers, as a process. */
export async function sample(name: string, env: Record<string, string> = {}) {
  const options = { env: { PORT: "0", POD_UID: "a", LAME_DUCK_SECONDS: "0", ...env }, reject: false };
  const child = execa(process.execPath, [packageFile(`dist/apps/node/${name}.cjs`)], options);
  onTestFinished(() => void child.kill("SIGKILL"));
  const lines = [];
  const output = createInterface({ input: child.stdout }).on("line", (line) => lines.push(JSON.parse(line)));
  await once(output, "line");
  return {
    origin: `127.0.0.1:${lines[0].port}`,
    lines,
    kill: (signal) => child.kill(signal),
    ended: child.then((it) => it),
  };
}

/** A certificate for the host `shop`, which is its own authority. */
export function certificate() {
  const folder = mkdtempSync(join(tmpdir(), "drainlab-tls-"));
  const newKey = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "key"];
  const names = ["-subj", "/CN=shop", "-addext", "subjectAltName=DNS:shop"];
  execaSync("openssl", ["req", "-x509", ...newKey, ...names, "-out", "cert"], { cwd: folder });
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(folder, name), "utf8"));
  rmSync(folder, { recursive: true });
  return { key, cert };
}
