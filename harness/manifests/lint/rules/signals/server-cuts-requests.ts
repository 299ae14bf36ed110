import type { Inventory } from "../../../read/inventory.js";
import { hookOf } from "../../containers/hook.js";
import { rolesOf } from "../../containers/roles.js";
import { subjectOf, type Running } from "../../containers/running.js";
import { fixFor, graceFor, hookFor, lackedDrainOf, sentenceFor, serverOf } from "../../server-fix.js";
import { eachServing, type Rule, type Violation } from "../rule.js";

function check(running: Running, inventory: Inventory): Violation | [] {
  const [server, hook] = [serverOf(running, inventory), hookOf(running, inventory)];
  // The fix for a missing hook has all of this.
  if (!server || !hook) return [];
  const drain = lackedDrainOf(server, running, inventory);
  const { takesScript, signal } = server;
  // The rules about hooks report one that cannot run or does not wait, and the signal has to follow a wait.
  const lacksSignal = server.lacksSignal && hook.seconds > 0;
  if (!lacksSignal && !drain) return [];

  const seconds = Math.ceil(hook.seconds);
  const grace = graceFor(server, seconds, running, inventory);
  const changes =
    lacksSignal && takesScript
      ? [hookFor(server, { seconds, keepAlive: false }, running, inventory)]
      : [
          ...(grace === undefined ? [] : [`terminationGracePeriodSeconds: ${grace}`]),
          ...(lacksSignal ? [`Give its image STOPSIGNAL SIG${signal}`] : []),
        ];
  const unless = lacksSignal ? `its image has STOPSIGNAL SIG${signal}` : "its image sets it up otherwise";
  return {
    place: hook.place,
    message: `${subjectOf(running.container)} can cut its open requests after its hook, unless ${unless}.`,
    fix: fixFor(server, [...changes, ...(drain ? [sentenceFor(drain, server)] : [])]),
  };
}

export const serverCutsRequests: Rule = {
  // The image may have what the manifest lacks.
  severity: "info",
  reason: "Some servers finish their requests only at another signal than SIGTERM, or only if they are set to.",
  shownBy: "servers/nginx",
  check: eachServing((workload, inventory) =>
    rolesOf(workload, inventory).listeners.flatMap((running) => check(running, inventory)),
  ),
};
