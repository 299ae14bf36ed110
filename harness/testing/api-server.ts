import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import type { RequestListener } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";

/** Stands in for an API server for the length of one test. The kubeconfig's context is `mock`, in the namespace `shop`. */
export async function serveApi(answer: RequestListener) {
  const folder = mkdtempSync(join(tmpdir(), "drainlab-api-"));
  const [key, cert, kubeconfig] = ["key", "cert", "kubeconfig"].map((name) => join(folder, name));
  await execa`openssl req -x509 -newkey rsa:2048 -nodes -keyout ${key} -out ${cert} -subj /CN=test -addext subjectAltName=IP:127.0.0.1`;
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, answer).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.close();
    rmSync(folder, { recursive: true });
  });

  const { port } = server.address() as AddressInfo;
  const cluster = { server: `https://127.0.0.1:${port}`, "certificate-authority": cert };
  const contexts = [{ name: "mock", context: { cluster: "mock", user: "mock", namespace: "shop" } }];
  const users = [{ name: "mock", user: { token: "test" } }];
  writeFileSync(
    kubeconfig,
    JSON.stringify({
      apiVersion: "v1",
      "current-context": "mock",
      clusters: [{ name: "mock", cluster }],
      contexts,
      users,
    }),
  );
  return { folder, kubeconfig };
}
