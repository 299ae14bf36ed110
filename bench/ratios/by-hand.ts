/** Runs `rollout.sh` on the very Deployment that drainlab makes for a trial. */
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { packageFile } from "../../harness/basics/package-files.js";
import type { KindCluster } from "../../harness/cluster/cluster.js";
import type { Context } from "../../harness/cluster/host/context.js";
import { withClusterLock } from "../../harness/cluster/host/lock.js";
import { labelsOfRun } from "../../harness/cluster/journal/objects.js";
import { provideRestoredCluster } from "../../harness/disruption/undo/restored-cluster.js";
import { APP, type App, type Trial } from "../../harness/model/trial.js";
import { provideK6Image } from "../../harness/provision/node-image/k6-image.js";
import { clusterEnvironment } from "../../harness/provision/kind.js";
import { TAIL_MS } from "../../harness/run/trial/disrupt.js";
import { FIRST_ROUTES_MS } from "../../harness/run/trial/repeats.js";
import { CLEAN_FOR_MS } from "../../harness/traffic/probe/ledger.js";
import { SLOW_REQUEST_MS } from "../../harness/traffic/probe/request-mix.js";
import { APP_PORT, appConfigMap, appDeployment, appService } from "../../harness/workloads/sample/sample-app.js";
import { timed } from "./ratio.js";

const NAMESPACE = "drainlab-by-hand";
const LONGEST_TRAFFIC_SECONDS = 600;

export interface ByHand {
  seconds: number;
  sent: number;
  failed: number;
}

type Until = "old-pods-gone" | "rollout-status";

function k6Pod(image: string, { traffic }: Trial): object {
  const rate = traffic.rate * traffic.streams.length;
  const env = {
    URL: `http://$(${APP.toUpperCase()}_SERVICE_HOST):${APP_PORT}/`,
    RATE: rate,
    SECONDS: LONGEST_TRAFFIC_SECONDS,
  };
  const container = {
    name: "k6",
    image,
    args: ["run", "--quiet", "--no-usage-report", "--log-output=none", "/script/gets.js"],
    env: Object.entries(env).map(([name, value]) => ({ name, value: String(value) })),
    volumeMounts: [{ name: "script", mountPath: "/script" }],
  };
  const volumes = [{ name: "script", configMap: { name: "k6" } }];
  const spec = { restartPolicy: "Never", containers: [container], volumes };
  return { apiVersion: "v1", kind: "Pod", metadata: { name: "k6" }, spec };
}

async function manifestsOf(trial: Trial, cluster: KindCluster, k6Image: string): Promise<Record<string, object>> {
  const script = { "gets.js": await readFile(packageFile("bench/ratios/k6-gets.js"), "utf8") };
  const items = [
    { apiVersion: "v1", kind: "ConfigMap", ...(await appConfigMap()) },
    { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "k6" }, data: script },
    { apiVersion: "v1", kind: "Service", ...appService() },
    appDeployment({ app: trial.app as App, settings: trial.settings }, cluster.podImages),
  ];
  return {
    // With these labels, `drainlab cleanup` removes it.
    namespace: { apiVersion: "v1", kind: "Namespace", metadata: { name: NAMESPACE, labels: labelsOfRun("bench") } },
    app: { apiVersion: "v1", kind: "List", items },
    k6: k6Pod(k6Image, trial),
  };
}

async function countsIn(folder: string): Promise<Omit<ByHand, "seconds">> {
  const total = { sent: 0, failed: 0 };
  for (const log of (await readdir(folder)).filter((name) => name.endsWith(".log"))) {
    const last = (await readFile(join(folder, log), "utf8")).trim().split("\n").at(-1) ?? "";
    const { sent, failed } = JSON.parse(last) as typeof total;
    total.sent += sent;
    total.failed += failed;
  }
  return total;
}

/** Loads k6 onto the running cluster, and returns what takes a trial through the script. */
export async function prepareByHand(
  context: Context,
): Promise<(trial: Trial, until: Until, folder: string) => Promise<ByHand>> {
  const [cluster, k6Image] = await withClusterLock(context, async (locked) => {
    const running = await provideRestoredCluster({}, locked);
    return [running, await provideK6Image(running, undefined, locked)] as const;
  });

  return async (trial, until, folder) => {
    await mkdir(folder, { recursive: true });
    for (const [name, manifest] of Object.entries(await manifestsOf(trial, cluster, k6Image)))
      await writeFile(join(folder, `${name}.json`), JSON.stringify(manifest));
    const env = {
      ...clusterEnvironment(cluster.state),
      ROUTES_SECONDS: String(FIRST_ROUTES_MS / 1000),
      WARM_UP_SECONDS: String(CLEAN_FOR_MS / 1000),
      BASELINE_SECONDS: String(trial.traffic.baselineSeconds),
      TAIL_SECONDS: String(TAIL_MS / 1000),
      HOLD_SECONDS: String((SLOW_REQUEST_MS - TAIL_MS) / 1000),
    };
    const args = [folder, NAMESPACE, String(trial.repeat), until];
    const { seconds } = await withClusterLock(context, () =>
      timed(() => execa(packageFile("bench/ratios/rollout.sh"), args, { env })),
    );
    return { seconds, ...(await countsIn(folder)) };
  };
}
