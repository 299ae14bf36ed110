/**
 * A real etcd and kube-apiserver on loopback, with RBAC and no nodes.
 *
 *     describe.skipIf(noControlPlane)("…", () => {
 *       const plane = useControlPlane({ users: ["alice"] });
 *       test("…", () => drainlab(["explain", "--context", "alice"], { env: plane.env }));
 *     });
 */
import { randomUUID } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { execa } from "execa";
import getPort from "get-port";
import { afterAll, beforeAll } from "vitest";
import { parseAllDocuments } from "yaml";
import { waitFor } from "../basics/wait.js";
import { connectApi } from "../kube/api.js";
import { controlPlaneProgram } from "./control-plane-programs.js";

export { noControlPlane } from "./control-plane-programs.js";

interface Options {
  /** Each gets a token and a context of that name, and no rights. `admin`, the current context, has them all. */
  users?: string[];
  /** None by default. A deleted namespace goes only with `namespace-controller`. */
  controllers?: string[];
  /** More flags for kube-apiserver. */
  flags?: string[];
}

const START_TIMEOUT_MS = 180_000;
const FIRST_INSTALL_TIMEOUT_MS = 25 * 60_000;

/** One control plane for the tests of a file or a `describe`. Its fields are set before the first of them. */
export function useControlPlane(options: Options = {}) {
  const plane = {} as ControlPlane;
  beforeAll(async () => void Object.assign(plane, await startControlPlane(options)), FIRST_INSTALL_TIMEOUT_MS);
  afterAll(() => plane.stop?.(), START_TIMEOUT_MS);
  return plane;
}

export type ControlPlane = Awaited<ReturnType<typeof startControlPlane>>;

export async function startControlPlane({ users = [], controllers = [], flags = [] }: Options = {}) {
  const folder = mkdtempSync(join(tmpdir(), "drainlab-control-plane-"));
  const [key, cert, tokenFile, kubeconfig] = ["key", "cert", "tokens", "kubeconfig"].map((name) => join(folder, name));
  const [port, etcdPort, peerPort] = await Promise.all([1, 2, 3].map(() => getPort({ host: "127.0.0.1" })));
  const [server, etcd, peer] = [
    `https://127.0.0.1:${port}`,
    ...[etcdPort, peerPort].map((at) => `http://127.0.0.1:${at}`),
  ];
  const tokens = Object.fromEntries(["admin", ...users].map((user) => [user, randomUUID()]));
  const running = new Map<string, ReturnType<typeof execa>>();

  async function start(name: string, args: string[]) {
    running.set(name, execa(await controlPlaneProgram(name), args, { reject: false, stdin: "ignore" }));
  }

  async function kill(name: string) {
    running.get(name)?.kill("SIGKILL");
    await running.get(name);
    running.delete(name);
  }

  /** Adds a context, or gives one another token. */
  function addContext(name: string, token: string) {
    tokens[name] = token;
    const names = Object.keys(tokens);
    const config = {
      apiVersion: "v1",
      kind: "Config",
      "current-context": "admin",
      clusters: [{ name: "test", cluster: { server, "certificate-authority": cert } }],
      users: names.map((user) => ({ name: user, user: { token: tokens[user] } })),
      contexts: names.map((user) => ({ name: user, context: { cluster: "test", user } })),
    };
    writeFileSync(kubeconfig, JSON.stringify(config));
  }

  /** One request as `admin`, which goes through none of drainlab's code. A PATCH is a merge patch. */
  function call(method: string, path: string, body?: object, type = "merge-patch+json") {
    const sent = body ? JSON.stringify(body) : "";
    const headers = {
      authorization: `Bearer ${tokens.admin}`,
      "content-type": `application/${method === "PATCH" ? type : "json"}`,
      "content-length": Buffer.byteLength(sent),
    };
    return new Promise<string>((resolve, reject) => {
      request(server + path, { method, headers, ca: readFileSync(cert), agent: false }, (response) => {
        const refuse = (answer: string) => reject(new Error(`${method} ${path}: ${response.statusCode} ${answer}`));
        text(response).then(response.statusCode! < 300 ? resolve : refuse, reject);
      })
        .on("error", reject)
        .end(sent);
    }).then((answer) => (answer.startsWith("{") ? JSON.parse(answer) : answer));
  }

  /** Applies objects, or the text of a YAML file, as `admin`. */
  async function apply(objects: string | object[]) {
    const items = typeof objects === "string" ? parseAllDocuments(objects).map((each) => each.toJS()) : objects;
    for (const object of items) {
      const { apiVersion, kind, metadata } = object;
      const root = `${apiVersion === "v1" ? "/api" : "/apis"}/${apiVersion}`;
      const { resources } = await call("GET", root);
      const { name, namespaced } = resources.find((each) => each.kind === kind && !each.name.includes("/"));
      const path = `${root}${namespaced ? `/namespaces/${metadata.namespace ?? "default"}` : ""}/${name}`;
      await call("PATCH", `${path}/${metadata.name}?fieldManager=test&force=true`, object, "apply-patch+yaml");
    }
  }

  /** Returns once it is ready. What was stored before `stopApiServer` is still there. */
  async function startApiServer() {
    if (running.has("kube-apiserver")) return;
    await start("kube-apiserver", [
      ...[`--etcd-servers=${etcd}`, "--bind-address=127.0.0.1", `--secure-port=${port}`],
      ...[
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=10.96.0.0/16",
      ],
      ...[`--tls-cert-file=${cert}`, `--tls-private-key-file=${key}`, `--token-auth-file=${tokenFile}`],
      ...[`--service-account-key-file=${cert}`, `--service-account-signing-key-file=${key}`],
      ...[`--service-account-issuer=${server}`, "--authorization-mode=RBAC", "--allow-privileged"],
      // It refuses every pod until a controller has made the namespace's default account.
      "--disable-admission-plugins=ServiceAccount",
      ...flags,
    ]);
    const isReady = async () => {
      for (const [name, child] of running)
        if (child.exitCode !== null) throw new Error(`${name} ended:\n${String((await child).stderr).slice(-2000)}`);
      return Promise.all(["/readyz", "/api/v1/namespaces/default"].map((path) => call("GET", path))).catch(() => false);
    };
    if (!(await waitFor(isReady, { timeoutMs: START_TIMEOUT_MS }))) throw new Error("kube-apiserver never got ready");
  }

  async function stop() {
    await Promise.all([...running.keys()].map(kill));
    rmSync(folder, { recursive: true, force: true });
  }

  try {
    await execa`openssl req -x509 -newkey rsa:2048 -nodes -keyout ${key} -out ${cert} -subj /CN=test -addext subjectAltName=IP:127.0.0.1`;
    const lineOf = (user: string) => `${tokens[user]},${user},${user}${user === "admin" ? ",system:masters" : ""}\n`;
    writeFileSync(tokenFile, Object.keys(tokens).map(lineOf).join(""));
    addContext("admin", tokens.admin);
    await start("etcd", [
      ...[`--data-dir=${join(folder, "etcd")}`, `--listen-client-urls=${etcd}`, `--advertise-client-urls=${etcd}`],
      ...[`--listen-peer-urls=${peer}`, `--initial-advertise-peer-urls=${peer}`, `--initial-cluster=default=${peer}`],
    ]);
    await startApiServer();
    if (controllers.length > 0) {
      const alone = ["--secure-port=0", "--leader-elect=false", `--kubeconfig=${kubeconfig}`];
      await start("kube-controller-manager", [...alone, `--controllers=${controllers.join()}`]);
    }
  } catch (error) {
    await stop();
    throw error;
  }

  return {
    folder,
    server,
    cert,
    key,
    kubeconfig,
    tokens,
    call,
    apply,
    addContext,
    startApiServer,
    stop,
    /** For the command line: this kubeconfig, and an empty home. */
    env: { KUBECONFIG: kubeconfig, DRAINLAB_HOME: join(folder, "home") },
    /** drainlab's own client, as `admin`. */
    api: connectApi(kubeconfig),
    /** As a crash does: open connections are cut, and new ones refused. */
    stopApiServer: () => kill("kube-apiserver"),
    /** Adds a context, named as the service account, with a token that deleting the account revokes. */
    async addServiceAccountContext(namespace: string, name: string) {
      const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
      addContext(name, (await call("POST", path, { spec: { expirationSeconds: 3600 } })).status.token);
    },
  };
}
