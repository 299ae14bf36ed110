import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import getPort from "get-port";
import { onTestFinished } from "vitest";
import { WebSocketServer } from "ws";
import { packageFile } from "../../basics/package-files.js";
import { waitFor } from "../../basics/wait.js";
import type { ControlPlane } from "../../testing/control-plane.js";
import { checkPort } from "../probe/listeners.js";

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return (server.address() as AddressInfo).port;
}

/** The real probe as the pod `name`, behind a stand-in for its kubelet, and a server for it to send to. */
export async function probePod(plane: ControlPlane, name: string, aloneSeconds = 90) {
  const seen: string[] = [];
  const held: (() => void)[] = [];
  const target = await listen(
    createServer((request, response) => {
      seen.push(String(request.headers["x-request-id"]));
      if (request.url === "/held") held.push(() => response.end());
      else response.end();
    }),
  );

  const folder = mkdtempSync(join(tmpdir(), "drainlab-probe-"));
  writeFileSync(join(folder, "nginx.ndjson"), "");
  const controlPort = await getPort({ host: "127.0.0.1" });
  const args = [packageFile("dist/probe.cjs"), folder, 600, controlPort, target, aloneSeconds].map(String);
  const child = execa(process.execPath, args, { reject: false });
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await child;
    rmSync(folder, { recursive: true });
  });
  await waitFor(async () => (await checkPort("127.0.0.1", controlPort)) === "open", { timeoutMs: 60_000 });

  // Each frame begins with its stream: 0 for data, 1 for errors. Each stream begins with the port.
  const kubelet = createTlsServer({ key: readFileSync(plane.key), cert: readFileSync(plane.cert) });
  const forwards = new WebSocketServer({ server: kubelet, handleProtocols: () => "v4.channel.k8s.io" });
  forwards.on("connection", (forward) => {
    const send = (stream: number, data: Buffer) => forward.send(Buffer.concat([Buffer.of(stream), data]));
    for (const stream of [0, 1]) send(stream, Buffer.of(0x28, 0x23));
    const socket = connect(controlPort, "127.0.0.1");
    socket.on("data", (data: Buffer) => send(0, data));
    socket.on("error", (error) => send(1, Buffer.from(error.message)));
    socket.on("close", () => forward.close());
    forward.on("message", (data: Buffer) => socket.write(data.subarray(1)));
    forward.on("close", () => socket.end());
  });
  const status = {
    addresses: [{ type: "InternalIP", address: "127.0.0.1" }],
    daemonEndpoints: { kubeletEndpoint: { Port: await listen(kubelet) } },
  };
  await plane.call("POST", "/api/v1/nodes", { metadata: { name }, status });
  const spec = { nodeName: name, containers: [{ name: "probe", image: "probe" }] };
  const pod = await plane.call("POST", "/api/v1/namespaces/default/pods", { metadata: { name }, spec });

  return {
    pod,
    seen,
    held,
    controlPort,
    process: { kill: () => child.kill("SIGKILL"), ended: child.then((it) => it) },
    service: `127.0.0.1:${target}`,
    cutForwards: () => forwards.clients.forEach((forward) => forward.terminate()),
  };
}
