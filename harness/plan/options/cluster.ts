import { dirname, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Problems, type Blame } from "../../input/problems.js";
import { besideFile } from "../../input/read-text.js";
import { DEFAULT_SHUTDOWN_GRACE_SECONDS, type ClusterSpec } from "../../model/cluster-spec.js";
import { fileAndLine, within } from "../../model/place.js";
import { flagOf } from "../../options/option.js";
import type { Scenario } from "../../scenario/scenario.js";
import { clusterSchema, type ClusterBlock } from "../../scenario/schema/cluster.js";
import { readKindConfig } from "./kind-config.js";

type Key = keyof ClusterBlock;

/** The flags of the same names, unchecked. */
export type ClusterFlags = Partial<Record<Key, unknown>>;

/** A key's value, with where it came from. */
interface Setting {
  block: ClusterBlock;
  /** The folder in which `setup` commands run. */
  folder: string;
  origin: string;
  blame: Blame;
}

/** For `cluster up`. @throws InputError */
export async function planCluster(flags: ClusterFlags): Promise<ClusterSpec> {
  const problems = new Problems();
  const spec = await resolveCluster([], flags, problems);
  problems.throwIfAny();
  return spec;
}

/** A run has one cluster, so its scenarios must agree on each key that no flag sets. */
export async function resolveCluster(
  scenarios: Scenario[],
  flags: ClusterFlags,
  problems: Problems,
): Promise<ClusterSpec> {
  const settingOf = (key: Key): Setting | undefined => {
    if (flags[key] !== undefined) return fromFlag(key, flags[key], problems);
    const [first, ...others] = scenarios.flatMap((scenario) => fromScenario(key, scenario, problems) ?? []);
    for (const other of others) {
      const difference = first && differenceOf(key, first, other);
      if (difference) other.blame(`${difference}, and a run has one cluster; run them apart, or set ${flagOf(key)}`);
    }
    return first;
  };
  const setup = settingOf("setup");
  const config = settingOf("kindConfig");
  const workers = settingOf("workers");
  const grace = settingOf("shutdownGrace");
  const critical = settingOf("shutdownGraceCritical");

  const file = config?.block.kindConfig;
  const own = config && file !== undefined ? await readKindConfig(file, config.blame, problems) : undefined;
  if (own?.value.nodes)
    workers?.blame(`${fileAndLine(within(own.place, "nodes"))} already lists the nodes; leave one of the two out`);

  const spec: ClusterSpec = {
    kubernetes: settingOf("kubernetes")?.block.kubernetes,
    proxyMode: settingOf("proxyMode")?.block.proxyMode,
    workers: workers?.block.workers,
    shutdownGraceSeconds: grace?.block.shutdownGrace,
    shutdownGraceCriticalSeconds: critical?.block.shutdownGraceCritical,
    kindConfig: own?.value,
    setup: setup?.block.setup?.map((command) => ({ command, folder: setup.folder })),
  };
  const budget = spec.shutdownGraceSeconds ?? DEFAULT_SHUTDOWN_GRACE_SECONDS;
  const wasRefused =
    spec.shutdownGraceSeconds === undefined &&
    (flags.shutdownGrace !== undefined || scenarios.some(({ mistaken }) => mistaken.includes("cluster.shutdownGrace")));
  if (!wasRefused && (spec.shutdownGraceCriticalSeconds ?? 0) > budget) {
    critical?.blame(
      `is part of shutdownGrace, and cannot be more than its ${budget}s (${grace?.origin ?? "the default"})`,
    );
  }
  return spec;
}

function differenceOf(key: Key, first: Setting, other: Setting): string | undefined {
  const valueOf = ({ block }: Setting): unknown =>
    key === "kindConfig" ? resolve(block.kindConfig ?? "") : block[key];
  if (!isDeepStrictEqual(valueOf(first), valueOf(other))) return `differs from ${first.origin}`;
  // In another folder, the same command would name other files.
  return key === "setup" && first.folder !== other.folder ? `runs in another folder than ${first.origin}` : undefined;
}

function fromFlag(key: Key, value: unknown, problems: Problems): Setting | undefined {
  const blame = (message: string): void => problems.about(flagOf(key), message);
  const block = problems.parse(flagOf(key), clusterSchema, { [key]: value });
  return block && { block, folder: process.cwd(), origin: flagOf(key), blame };
}

function fromScenario(key: Key, { spec, file, place }: Scenario, problems: Problems): Setting | undefined {
  if (spec.cluster?.[key] === undefined) return undefined;
  const { kindConfig } = spec.cluster;
  const where = within(place, "cluster", key);
  return {
    block: { ...spec.cluster, kindConfig: kindConfig && besideFile(file, kindConfig) },
    folder: resolve(dirname(file)),
    origin: fileAndLine(where),
    blame: (message) => problems.at(where, message),
  };
}
