import { dirname, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Problems } from "../../input/problems.js";
import { besideFile } from "../../input/read-text.js";
import { DEFAULT_SHUTDOWN_GRACE_SECONDS, type ClusterSpec } from "../../model/cluster-spec.js";
import { fileAndLine, within } from "../../model/place.js";
import type { Scenario } from "../../scenario/scenario.js";
import { clusterSchema, type ClusterBlock } from "../../scenario/schema/cluster.js";
import { readKindConfig } from "./kind-config.js";

type Key = keyof ClusterBlock;

/** The flags of the same names, unchecked. */
export type ClusterFlags = Partial<Record<Key, unknown>>;

/** A key's value, with where it came from. */
interface Wish {
  block: ClusterBlock;
  /** Where its commands run. */
  folder: string;
  origin: string;
  blame(message: string): void;
}

export const flagOf = (key: Key): string => `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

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
  const wishFor = (key: Key): Wish | undefined => {
    if (flags[key] !== undefined) return flagWish(key, flags[key], problems);
    const [first, ...others] = scenarios.flatMap((scenario) => scenarioWish(key, scenario, problems));
    for (const other of others) {
      const difference = first && differenceOf(key, first, other);
      if (difference) other.blame(`${difference}, and a run has one cluster; run them apart, or set ${flagOf(key)}`);
    }
    return first;
  };
  const setup = wishFor("setup");
  const config = wishFor("kindConfig");
  const workers = wishFor("workers");
  const grace = wishFor("shutdownGrace");
  const critical = wishFor("shutdownGraceCritical");

  const file = config?.block.kindConfig;
  const own =
    config && file !== undefined ? await readKindConfig(file, (message) => config.blame(message), problems) : undefined;
  if (own?.value.nodes)
    workers?.blame(`${fileAndLine(within(own.place, "nodes"))} already lists the nodes; leave one of the two out`);

  const spec: ClusterSpec = {
    kubernetes: wishFor("kubernetes")?.block.kubernetes,
    proxyMode: wishFor("proxyMode")?.block.proxyMode,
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

function differenceOf(key: Key, first: Wish, other: Wish): string | undefined {
  const valueOf = ({ block }: Wish): unknown => (key === "kindConfig" ? resolve(block.kindConfig ?? "") : block[key]);
  if (!isDeepStrictEqual(valueOf(first), valueOf(other))) return `differs from ${first.origin}`;
  // The same words name other files there.
  return key === "setup" && first.folder !== other.folder ? `runs in another folder than ${first.origin}` : undefined;
}

function flagWish(key: Key, value: unknown, problems: Problems): Wish | undefined {
  const blame = (message: string): void => problems.about(flagOf(key), message);
  const { data, error } = clusterSchema.safeParse({ [key]: value });
  for (const { message } of error?.issues ?? []) blame(message);
  return data && { block: data, folder: process.cwd(), origin: flagOf(key), blame };
}

function scenarioWish(key: Key, { spec, file, place }: Scenario, problems: Problems): Wish[] {
  if (spec.cluster?.[key] === undefined) return [];
  const { kindConfig } = spec.cluster;
  const where = within(place, "cluster", key);
  return [
    {
      block: { ...spec.cluster, kindConfig: kindConfig && besideFile(file, kindConfig) },
      folder: resolve(dirname(file)),
      origin: fileAndLine(where),
      blame: (message) => problems.at(where, message),
    },
  ];
}
