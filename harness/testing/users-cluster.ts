/** Makes the tests' kind cluster stand in for a user's own. */
import { chmodSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import which from "which";
import { parse, stringify } from "yaml";
import { packageFile } from "../basics/package-files.js";
import { drainlabHome } from "../cluster/host/context.js";
import { STOCK_IMAGES } from "../cluster/images.js";
import { readState } from "../cluster/state.js";
import { POD_IMAGES } from "../provision/node-image/packaged-images.js";
import { DEFAULT_SETTINGS } from "../scenario/defaults.js";
import { appConfigMap, appDeployment, appService } from "../workloads/sample/sample-app.js";
import { kubectl } from "./drainlab.js";

export const canBuildServers = process.getuid?.() === 0 && which.sync("apt-get", { nothrow: true }) !== null;

export async function podImages() {
  return (await readState(drainlabHome())).nodeImage === "packages" ? POD_IMAGES : STOCK_IMAGES;
}

/** kindnet does, and the static routes of the `packages` image do not. */
export const enforcesPolicies = async () => (await readState(drainlabHome())).nodeImage !== "packages";

export async function apply(items: object[], ...flags: string[]) {
  const { tools, kubeconfig } = await readState(drainlabHome());
  const input = JSON.stringify({ apiVersion: "v1", kind: "List", items });
  await execa(tools.kubectl, ["apply", "--server-side", "--filename=-", ...flags], {
    input,
    env: { KUBECONFIG: kubeconfig },
  });
}

export const namespace = (name: string, labels = {}) => ({
  apiVersion: "v1",
  kind: "Namespace",
  metadata: { name, labels },
});

export const RESTRICTED = { "pod-security.kubernetes.io/enforce": "restricted" };

/** The Node app's ConfigMap, Service and Deployment, as if they were the user's. */
export async function sampleManifests(settings = {}) {
  return [
    { apiVersion: "v1", kind: "ConfigMap", ...(await appConfigMap()) },
    { apiVersion: "v1", kind: "Service", ...appService() },
    appDeployment({ app: "node", settings: { ...DEFAULT_SETTINGS, ...settings } }, await podImages()),
  ];
}

export const GRACEFUL_APP = { preStop: { exec: ["sleep", "3"] } };

/** Flags that give the sample app quick and slow requests. */
export const WORK = ["--method", "POST", "--path", "/work?ms=50", "--slow-path", "/work?ms=2000"];

export async function deploySample(name: string, settings: object) {
  await apply([namespace(name)]);
  await apply(await sampleManifests(settings), "--namespace", name);
  await kubectl("--namespace", name, "rollout", "status", "deployment/app", "--timeout=120s");
}

export async function removeNamespaces(...names: string[]) {
  await kubectl("delete", "namespace", ...names, "--ignore-not-found", "--wait=false");
  for (const name of names)
    await kubectl("--namespace", name, "delete", "pods", "--all", "--grace-period=1", "--wait=false");
  await kubectl("delete", "namespace", ...names, "--ignore-not-found");
}

export const grant = (role: string) => kubectl("apply", "--filename", packageFile("rbac", `${role}.yaml`));
export const revokeAll = () => kubectl("delete", "--ignore-not-found", "--filename", packageFile("rbac"));

/** A context `shared` that is not the current one, whose credential plugin gives the shipped service account's token. */
export async function sharedContext(folder: string) {
  const token = await kubectl("--namespace", "drainlab-system", "create", "token", "drainlab", "--duration=2h");
  const apiVersion = "client.authentication.k8s.io/v1";
  const status = { token, expirationTimestamp: new Date(Date.now() + 7_000_000).toISOString() };
  writeFileSync(
    join(folder, "plugin"),
    `#!/bin/sh\necho '${JSON.stringify({ apiVersion, kind: "ExecCredential", status })}'\n`,
  );
  chmodSync(join(folder, "plugin"), 0o755);

  const { kubeconfig, tools } = await readState(drainlabHome());
  const own = parse(readFileSync(kubeconfig, "utf8"));
  const config = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": "elsewhere",
    clusters: own.clusters,
    users: [
      ...own.users,
      { name: "plugin", user: { exec: { apiVersion, command: "./plugin", interactiveMode: "Never" } } },
    ],
    contexts: [
      { name: "shared", context: { cluster: own.clusters[0].name, user: "plugin" } },
      { name: "admin", context: own.contexts[0].context },
    ],
  };
  writeFileSync(join(folder, "kubeconfig"), stringify(config));
  const { node, nginx } = await podImages();
  return {
    token,
    tools: dirname(tools.kubectl),
    env: { KUBECONFIG: join(folder, "kubeconfig") },
    images: ["--probe-image", node, "--probe-nginx-image", nginx],
  };
}

/** Every object that does not change by itself, with its version. */
export async function everyObject() {
  const kinds = (await kubectl("api-resources", "--verbs=list", "--output=name")).split("\n");
  const steady = kinds.filter(
    (kind) => !/^(events|leases|nodes|componentstatuses|certificatesigningrequests)\b/.test(kind),
  );
  const columns = "KIND:.kind,NAMESPACE:.metadata.namespace,NAME:.metadata.name,VERSION:.metadata.resourceVersion";
  return (await kubectl("get", steady.join(), "--all-namespaces", `--output=custom-columns=${columns}`))
    .split("\n")
    .map((line) => line.replace(/ +/g, " "));
}

export function allTextIn(folder: string) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8")).join("\n");
}
