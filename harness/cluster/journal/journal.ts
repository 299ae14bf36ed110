import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Cluster } from "../cluster.js";

/** A change outside drainlab's own namespaces. Undoing one that was never made does no harm. */
export type Change =
  /** `by` is the field manager that it was made under. A journal from an older drainlab has none. */
  | { kind: "cordon"; node: string; by?: string }
  | { kind: "taint"; node: string; key: string }
  /** `restartPolicy` is what the node's container had. Once `restarted`, the node only needs waiting for. */
  | { kind: "power"; node: string; restartPolicy: string; restarted?: true }
  /** The runtime's process for one pod sandbox was stopped with SIGSTOP. */
  | { kind: "freeze"; node: string; sandbox: string };

type Keeper = Pick<Cluster, "folder">;

export const CHANGES = "journal.json";

export function readList<T>({ folder }: Keeper, name: string): T[] {
  const file = join(folder, name);
  return existsSync(file) ? (JSON.parse(readFileSync(file, "utf8")) as T[]) : [];
}

/** It is on the disk when this returns. The caller holds the cluster lock. */
export function saveList<T>({ folder }: Keeper, name: string, list: T[]): void {
  const file = join(folder, name);
  writeFileSync(`${file}.new`, JSON.stringify(list, null, 2), { flush: true });
  renameSync(`${file}.new`, file);
}

/** The changes that have yet to be undone, oldest first. */
export const readJournal = (cluster: Keeper): Change[] => readList(cluster, CHANGES);

const others = (cluster: Keeper, { kind, node }: Change): Change[] =>
  readJournal(cluster).filter((other) => other.kind !== kind || other.node !== node);

/** Call this before making the change. */
export function announceChange(cluster: Keeper, change: Change): void {
  saveList(cluster, CHANGES, [...others(cluster, change), change]);
}

/** Call this after undoing it. */
export function forgetChange(cluster: Keeper, change: Change): void {
  saveList(cluster, CHANGES, others(cluster, change));
}

export function describeChange(change: Change): string {
  const what = {
    cordon: "a cordon on",
    taint: "the out-of-service taint on",
    power: "the stopped node",
    freeze: "a frozen pod sandbox on",
  };
  return `${what[change.kind]} ${change.node}`;
}
