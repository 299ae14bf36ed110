import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { EnvironmentError, messageOf } from "../../basics/errors.js";
import { hashOf } from "./cache.js";

/** What every step of providing a cluster needs. */
export interface Context {
  /** The folder for builds, tools and the state of the cluster. */
  home: string;
  signal: AbortSignal;
  /** Aborts when another command has taken the cluster lock. The cluster is then no longer ours to clean up. */
  lockLost?: AbortSignal;
  note(this: void, message: string): void;
}

export function drainlabHome(): string {
  const { DRAINLAB_HOME, XDG_CACHE_HOME } = process.env;
  return resolve(DRAINLAB_HOME || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "drainlab"));
}

export function cannotWrite(home: string, error: unknown): EnvironmentError {
  return new EnvironmentError(`Cannot write to ${home}: ${messageOf(error)}. Set DRAINLAB_HOME to another folder.`);
}

/** Names the kind cluster and its cgroup. It depends on the home, so that two users of one engine never collide. */
export function clusterName(home: string): string {
  return `drainlab-${hashOf(home).slice(0, 6)}`;
}
