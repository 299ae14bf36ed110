import { within } from "../../../../model/place.js";
import type { Inventory } from "../../../read/inventory.js";
import { hookOf } from "../../containers/hook.js";
import { rolesOf } from "../../containers/roles.js";
import { runningContainersOf, subjectOf, type Running } from "../../containers/running.js";
import { waitsByItself } from "../../containers/timeouts.js";
import { longestHook, nativeSleepFor } from "../../grace.js";
import { serverOf, wholeFixFor } from "../../server-fix.js";
import { meansToHave } from "../../stray-fields.js";
import { eachServing, type Rule } from "../rule.js";

function fixOf(running: Running, inventory: Inventory): string {
  const server = serverOf(running, inventory);
  return server ? wholeFixFor(server, running, inventory) : nativeSleepFor(running, inventory);
}

export const noPrestop: Rule = {
  severity: "warning",
  reason:
    "New connections still come for a moment after SIGTERM. Unless the app itself goes on listening, they are refused.",
  shownBy: "claims/two-tracks",
  check: eachServing((workload, inventory) => {
    if (meansToHave(workload, "lifecycle", "preStop")) return [];
    const [all, { servers }] = [runningContainersOf(workload), rolesOf(workload, inventory)];
    if (all.length > 1 && servers.length > 0) {
      return servers
        .filter((server) => !hookOf(server, inventory) && !waitsByItself(server, inventory))
        .map((server) => ({
          place: server.place,
          message: `${subjectOf(server.container)} serves the requests, and has no preStop hook.`,
          fix: fixOf(server, inventory),
        }));
    }
    if (!all[0] || longestHook(workload, inventory) || all.some((it) => waitsByItself(it, inventory))) return [];
    const place = within(workload.podPlace, "spec", "containers");
    // Of several containers, the first need not be the server.
    const fix = (all.length > 1 ? nativeSleepFor : fixOf)(all[0], inventory);
    return { place, message: "No container has a preStop hook.", fix };
  }),
};
