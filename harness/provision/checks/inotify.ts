import { readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { RAISE_WATCHES } from "../../model/room.js";
import type { Check } from "./check.js";

/** What root holds on a bare server. Another user cannot count them. */
const USUAL_OF_ROOT = 10;
/** This was Linux's default until 5.11, which raised it with the machine's memory. */
const ENOUGH_WATCHES = 8192;

const limitOf = (what: string): number => Number(readFileSync(`/proc/sys/fs/inotify/max_user_${what}`, "utf8"));

/** A process can end, or close a file, while it is being looked at. */
function orNothing<T>(look: () => T[]): T[] {
  try {
    return look();
  } catch {
    return [];
  }
}

function heldBy(uid: number | undefined): number {
  const processes = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  const files = processes.flatMap((pid) =>
    orNothing(() => (statSync(`/proc/${pid}`).uid === uid ? readdirSync(`/proc/${pid}/fd`) : [])).map(
      (file) => `/proc/${pid}/fd/${file}`,
    ),
  );
  return files.flatMap((file) => orNothing(() => [readlinkSync(file)])).filter((link) => link === "anon_inode:inotify")
    .length;
}

/** The instances left for nodes on this machine's kernel. Those of a rootless engine count against its user. */
export function freeInstances(isRootless: boolean): number {
  const uid = process.getuid?.();
  return Math.max(0, limitOf("instances") - (isRootless || uid === 0 ? heldBy(uid) : USUAL_OF_ROOT));
}

export function checkWatches(): Check[] {
  const limit = limitOf("watches");
  if (limit >= ENOUGH_WATCHES) return [];
  return [{ name: "inotify", status: "low", found: `${limit} watches, below any Linux's default`, fix: RAISE_WATCHES }];
}
