import { readFileSync, writeFileSync } from "node:fs";
import { KubeConfig } from "@kubernetes/client-node";
import { expect, test } from "vitest";
import { sleep } from "../basics/wait.js";
import { serveApi } from "../testing/api-server.js";
import { readBody, sendOnce } from "./transport.js";

function get(kubeconfig: string, path = "/") {
  const config = new KubeConfig();
  config.loadFromFile(kubeconfig);
  return sendOnce(config, { method: "GET", path }, 30).then(readBody);
}

const servePorts = () =>
  serveApi(async ({ url, socket }, response) => {
    if (url === "/slow") await sleep(2500);
    response.end(String(socket.remotePort));
  });

test("calls that follow one another share a connection, and a slow answer on it is waited for", async () => {
  const { kubeconfig } = await servePorts();
  const first = await get(kubeconfig);
  expect(await get(kubeconfig, "/slow")).toBe(first);
});

test("a connection is not used again after it has been idle for some seconds", async () => {
  const { kubeconfig } = await servePorts();
  const first = await get(kubeconfig);
  await sleep(3000);
  expect(await get(kubeconfig)).not.toBe(first);
});

test("a kubeconfig that does not trust the server gets no use of another's connection", async () => {
  const { kubeconfig } = await servePorts();
  await get(kubeconfig);
  const config = JSON.parse(readFileSync(kubeconfig, "utf8"));
  delete config.clusters[0].cluster["certificate-authority"];
  writeFileSync(kubeconfig, JSON.stringify(config));
  await expect(get(kubeconfig)).rejects.toThrow("self-signed certificate");
});
