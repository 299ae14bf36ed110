import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** What every step of providing a cluster needs. */
export interface Context {
  /** The folder for builds, tools and the state of the cluster. */
  home: string;
  signal: AbortSignal;
  note(message: string): void;
}

export function drainlabHome(): string {
  const { DRAINLAB_HOME, XDG_CACHE_HOME } = process.env;
  return resolve(DRAINLAB_HOME || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "drainlab"));
}
