import type { ProxyMode } from "../model/cluster-spec.js";
import type { Via } from "../model/paths.js";
import type { Connection, TrafficEngine, Waiver } from "../model/trial.js";
import type { Disruption } from "./scenario.js";

export type OneOrMore<T> = T | readonly T[];
/** Seconds, or text such as `"6s"`. */
type Time = number | string;

/** But for these three, each option is the flag of that name: `routeLag` is `--route-lag`. */
export interface CallOptions {
  /** Any other flags, as words: `["--probe-namespace", "tools"]`. */
  flags?: readonly string[];
  /** Interrupts as Ctrl-C does. The call rejects with its reason once the cluster is restored. */
  signal?: AbortSignal;
  /** Gets each line of progress. */
  onProgress?: (line: string) => void;
}

export interface ClusterOptions extends CallOptions {
  kubernetes?: string;
  proxyMode?: ProxyMode;
  workers?: number;
  kindConfig?: string;
}

interface TrialOptions extends ClusterOptions {
  /** Default: a new folder in `reports/`. */
  out?: string;
  disruption?: OneOrMore<Disruption>;
  repeat?: number;
  maxErrors?: number;
  allowUntested?: OneOrMore<Waiver>;
  retryInconclusive?: boolean;
  includeLogs?: boolean;
  serial?: boolean;
  parallel?: number;
  readyTimeout?: Time;
  load?: OneOrMore<string>;
  /** What a copy of your manifests may reach outside its namespace. */
  allowEgress?: OneOrMore<string>;
  via?: OneOrMore<Exclude<Via, "pod">>;
  connection?: OneOrMore<Connection>;
  rate?: number;
  routeLag?: Time;
  registerLag?: Time;
  engine?: TrafficEngine;
  method?: string;
  path?: string;
  slowPath?: string;
  /** As `"Name: value"`. */
  header?: OneOrMore<string>;
  body?: string;
  ok?: OneOrMore<number | string>;
  context?: string;
  node?: string;
  /** Nobody is asked, so a copy on your own cluster needs this. */
  yes?: boolean;
}

export interface RunOptions extends TrialOptions {
  variant?: OneOrMore<string>;
}

export interface VerifyOptions extends TrialOptions {
  with?: OneOrMore<string>;
  workload?: string;
  service?: string;
  port?: number | string;
  replicas?: number;
  patch?: OneOrMore<string>;
}

/** One word for each value, so that a value which begins with a dash stays a value. */
export function flagsOf(options: object): string[] {
  return Object.entries(options).flatMap(([name, given]: [string, unknown]) => {
    const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    const values = [given].flat().filter((value) => value !== undefined && value !== false);
    return values.map((value) => (value === true ? flag : `${flag}=${String(value)}`));
  });
}
