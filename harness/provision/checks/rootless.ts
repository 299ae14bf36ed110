import type { EngineInfo } from "../engine/info.js";
import type { Check } from "./check.js";

const NEEDED = ["cpu", "memory", "pids"];

export const DELEGATE =
  "Put the lines `[Service]` and `Delegate=yes` in /etc/systemd/system/user@.service.d/delegate.conf, " +
  "run `sudo systemctl daemon-reload`, and log in again. `su` and `sudo -u` are not a login.";

const USE_V2 = "Boot with systemd.unified_cgroup_hierarchy=1, or use an engine that runs as root.";

/** A node makes cgroups for its pods, so an engine with no root must have been given the controllers. */
export function checkRootless({ isRootless, hasCgroupV2, controllers }: EngineInfo): Check[] {
  if (!isRootless) return [];
  const name = "cgroups";
  if (!hasCgroupV2) return [{ name, status: "lacking", found: "a rootless engine needs cgroup v2", fix: USE_V2 }];
  const missing = NEEDED.filter((controller) => !controllers.includes(controller));
  if (missing.length === 0) return [{ name, status: "ok", found: `delegated to this user: ${NEEDED.join(", ")}` }];
  return [{ name, status: "lacking", found: `not delegated to this user: ${missing.join(", ")}`, fix: DELEGATE }];
}
