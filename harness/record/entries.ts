/**
 * The lines of a record. Each source has a file, `<source>.ndjson`, in the folder of a trial, a control or a round.
 * Each source uses its own clock, and `clock` entries relate the harness's to the cluster's. Pods are named by UID.
 *
 * `sources/` describes each entry once. This file imports only types from there, so that it does not load zod.
 */
import type { ClientEntry } from "./sources/client.js";
import type { GatewayEntry } from "./sources/gateway.js";
import type { HarnessEntry } from "./sources/harness.js";
import type { KubernetesEntry } from "./sources/kubernetes.js";
import type { AppEntry, ConntrackEntry, NginxEntry } from "./sources/logs.js";
import type { ProbeEntry } from "./sources/probe.js";

export type * from "./sources/client.js";
export type * from "./sources/gateway.js";
export type * from "./sources/harness.js";
export type * from "./sources/kubernetes.js";
export type * from "./sources/logs.js";
export type * from "./sources/probe.js";

export interface Sources {
  harness: HarnessEntry;
  kubernetes: KubernetesEntry;
  probe: ProbeEntry;
  nginx: NginxEntry;
  gateway: GatewayEntry;
  app: AppEntry;
  conntrack: ConntrackEntry;
  client: ClientEntry;
}

/** They are read in this order, because the last five refer to the probe's requests. */
export const SOURCES = ["harness", "kubernetes", "probe", "nginx", "gateway", "app", "conntrack", "client"] as const;

export function bySource<T>(valueOf: () => T): Record<keyof Sources, T> {
  return Object.fromEntries(SOURCES.map((source) => [source, valueOf()])) as Record<keyof Sources, T>;
}

export interface Stamp {
  /** Counts from 1 within a file. */
  seq: number;
  /** 0 before the first repeat. */
  repeat: number;
  atMs: number;
}

export type Stamped<Entry> = Entry & Stamp;

/** Everything that was recorded in one folder. */
export type Recorded = { [Source in keyof Sources]: Stamped<Sources[Source]>[] };

export const nothingRecorded = (): Recorded => bySource(() => []);
