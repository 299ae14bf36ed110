/** Real rollouts, and what an engineer would have of each afterwards: the gateway's log, the events and the manifests. */
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { stringify } from "yaml";
import { packageFile } from "../../basics/package-files.js";
import { drainlabHome } from "../../cluster/host/context.js";
import { readState } from "../../cluster/state.js";
import { sampleManifests } from "../../testing/users-cluster.js";
import { truthOf } from "./truth.js";

const SLOW_START = { name: "app", readinessProbe: null, command: ["sh", "-c", "sleep 5; exec node server.js"] };

/** Each is a scenario of its own, since a gateway lets go of a pod in time for all but its longest requests. */
const CASES = {
  "exit-at-once": { extends: "shutdown-matrix#exit-at-once", set: { grace: "8s" } },
  "close-only": { extends: "shutdown-matrix#close-only", set: { grace: "8s" } },
  "shell-pid1": { extends: "shutdown-matrix#shell-pid1", set: { grace: "8s" }, slowRequest: "12s" },
  "grace-too-short": { extends: "shutdown-matrix#grace-too-short" },
  "no-readiness-probe": { extends: "incidents/no-readiness-probe#broken", set: { preStop: { sleep: "6s" } } },
  graceful: { set: { preStop: { sleep: "6s" } } },
};

export const GATEWAYS = {
  traefik: { rate: 10, streams: [{ via: "gateway", connection: "fresh" }] },
  nginx: { rate: 10, streams: [{ via: "ingress", connection: "fresh" }], routeLag: "3s" },
};

const INGRESS_NGINX =
  '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent" ' +
  "$request_length $request_time [NAMESPACE-app-http] [] $upstream_addr $upstream_response_length " +
  "$upstream_response_time $upstream_status $http_x_request_id";

/** drainlab's gateways log as little as they can. In this copy of the package they also log what users' gateways do. */
function loggingCopy(folder: string) {
  for (const name of ["package.json", "bin", "dist", "images", "apps", "scenarios", "rbac"])
    cpSync(packageFile(name), join(folder, name), { recursive: true });
  symlinkSync(packageFile("node_modules"), join(folder, "node_modules"));
  function replace(file, old, text) {
    const before = readFileSync(join(folder, file), "utf8");
    if (!before.includes(old)) throw new Error(`${file} no longer has ${old}`);
    writeFileSync(
      join(folder, file),
      before.replace(old, () => text),
    );
  }
  replace("dist/harness/workloads/gateway/traefik/arguments.js", "defaultMode=drop", "defaultMode=keep");
  replace(
    "images/probe/nginx.conf",
    "access_log",
    `log_format users '${INGRESS_NGINX}'; access_log /dev/stdout users; access_log`,
  );
  return join(folder, "bin/drainlab.js");
}

/** The namespaces go with the run, so their logs and events are followed while it lasts. */
async function following(gateway: string, work: () => Promise<unknown>) {
  const { tools, kubeconfig } = await readState(drainlabHome());
  const stop = new AbortController();
  const options = { env: { KUBECONFIG: kubeconfig }, cancelSignal: stop.signal, reject: false };
  const kubectl = (...args) => execa(tools.kubectl, args, options);
  const events = kubectl("get", "events", "--all-namespaces", "--watch-only", "--output=json");
  const columns = '{.metadata.namespace} {.metadata.name} {.status.phase} {.spec..name}{"\\n"}';
  const logs = new Map();
  const pods = (async () => {
    for await (const line of kubectl(
      "get",
      "pods",
      "--all-namespaces",
      "--watch-only",
      `--output=jsonpath=${columns}`,
    )) {
      const [namespace, name, phase, ...names] = line.split(" ");
      if (phase === "Running" && names.includes(gateway) && !logs.has(namespace + name))
        logs.set(namespace + name, kubectl("logs", "--namespace", namespace, name, "--container", gateway, "--follow"));
    }
  })();
  await work().finally(() => stop.abort());
  await pods;
  return {
    lines: (await Promise.all(logs.values())).flatMap(({ stdout }) => stdout.split("\n")),
    events: JSON.parse(`[${(await events).stdout.replaceAll("}\n{", "},{")}]`),
  };
}

/** Traefik logs headers only when it is asked to, as drainlab does. */
const withoutHeaders = (line: string) =>
  JSON.stringify(JSON.parse(line), (key, value) => (/^(request|origin|downstream)_/.test(key) ? undefined : value));

async function manifestsOf({ variant, settings }) {
  const objects = await sampleManifests(settings);
  const { containers } = objects[2].spec.template.spec;
  if (variant === "no-readiness-probe") containers[0] = { ...containers[0], ...SLOW_START, readinessProbe: undefined };
  return objects.map((object) => stringify(object, { aliasDuplicateObjects: false })).join("---\n");
}

/** Writes `access.log`, `events.json`, `k8s/` and `truth.json` into a subfolder for each case. */
export async function recordRealLogs(gateway: keyof typeof GATEWAYS, folder: string) {
  const scenarios = Object.entries(CASES).map(([name, { slowRequest, ...variant }]) => {
    const [traffic, variants] = [{ ...GATEWAYS[gateway], slowRequest }, [{ name, ...variant, expect: "any" }]];
    return stringify({ formatVersion: 1, name, repeat: 2, traffic, variants });
  });
  const program = loggingCopy(join(folder, "package"));
  const args = [program, "run", "-", "--out", join(folder, "run")];
  const { lines, events } = await following(gateway, () => execa("node", args, { input: scenarios.join("---\n") }));

  for (const { trial, pod, subject, lostInWarmUp, ...truth } of await truthOf(join(folder, "run"))) {
    const idOf = (line) =>
      gateway === "nginx" ? line.split(" ").at(-1) : /"request_X-Request-Id":"(.*?)"/.exec(line)?.[1];
    // A pod with no readiness probe fails requests before its trial begins. The record gives those no cause.
    const own = lines.filter((line) => idOf(line)?.startsWith(`${subject}.`) && !lostInWarmUp.includes(idOf(line)));
    const write = (name, text) => writeFileSync(join(folder, trial.variant, name), `${text}\n`);
    mkdirSync(join(folder, trial.variant, "k8s"), { recursive: true });
    const { namespace } = events.find(({ involvedObject }) => involvedObject.name === pod).metadata;
    const asUsers = (line) =>
      gateway === "nginx" ? line.replace("[NAMESPACE-", `[${namespace}-`) : withoutHeaders(line);
    write("access.log", own.map(asUsers).join("\n"));
    const items = events.filter(({ metadata }) => metadata.namespace === namespace);
    write("events.json", JSON.stringify({ apiVersion: "v1", kind: "List", items }, undefined, 4));
    write("k8s/app.yaml", await manifestsOf(trial));
    write("truth.json", JSON.stringify({ ...truth, ids: own.map(idOf) }));
  }
}
