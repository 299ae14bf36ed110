import { isDeepStrictEqual } from "node:util";
import { EnvironmentError } from "../basics/errors.js";
import { workersOf, type KindCluster } from "../cluster/cluster.js";
import { runCommand } from "../cluster/host/command.js";
import type { Context } from "../cluster/host/context.js";
import type { NodeImageName } from "../cluster/images.js";
import type { ShutdownBudget } from "../cluster/nodes/graceful-shutdown.js";
import type { ClusterSpec } from "../model/cluster-spec.js";
import { describeCluster } from "./facts.js";
import { clusterEnvironment } from "./kind.js";

const SETUP_TIMEOUT_MS = 20 * 60_000;

export interface WantedCluster extends ClusterSpec {
  nodeImage?: NodeImageName;
}

/** Refuses a running cluster that differs in anything that was asked for. It asks the cluster itself wherever it can. */
export async function checkMatches(cluster: KindCluster, wanted: WantedCluster, signal: AbortSignal): Promise<void> {
  const facts = await describeCluster(cluster, signal);
  const compare = (what: string, has: unknown, asked: unknown): string[] =>
    asked === undefined || has === asked ? [] : [`${what} is ${String(has)}, not ${asked as string}`];
  const inSeconds = (value: number | undefined): string | undefined => (value === undefined ? undefined : `${value}s`);
  const madeWith = (what: string, of: (spec: ClusterSpec) => unknown): string[] =>
    of(wanted) === undefined || isDeepStrictEqual(of(wanted), of(cluster.state.spec ?? {}))
      ? []
      : [`it was not created with ${what}`];
  const compareSeconds = (what: string, key: keyof ShutdownBudget): string[] =>
    compare(what, inSeconds(facts[key]), inSeconds(wanted[key]));
  const differences = [
    ...compare("its node image", facts.nodeImage, wanted.nodeImage),
    ...compare("its Kubernetes", facts.kubernetesVersion, wanted.kubernetes && `v${wanted.kubernetes}`),
    ...compare("its kube-proxy mode", facts.proxyMode, wanted.proxyMode),
    ...compare("its number of workers", workersOf(cluster).length, wanted.workers),
    ...compareSeconds("its shutdown budget", "shutdownGraceSeconds"),
    ...compareSeconds("its budget for critical pods", "shutdownGraceCriticalSeconds"),
    ...madeWith("this kind configuration", ({ kindConfig }) => kindConfig),
    ...madeWith("these set-up commands", ({ setup }) => setup?.map(({ command }) => command)),
  ];
  if (differences.length === 0) return;
  throw new EnvironmentError(
    `The running cluster is not the one asked for: ${differences.join("; ")}. Run \`drainlab cluster down\` first.`,
  );
}

export async function runSetup({ state }: KindCluster, { signal, note }: Context): Promise<void> {
  const options = { env: clusterEnvironment(state), signal, timeoutMs: SETUP_TIMEOUT_MS };
  for (const { command, folder } of state.spec?.setup ?? []) {
    note(`Setting up: ${command}`);
    await runCommand("sh", ["-c", command], { ...options, cwd: folder });
  }
}
