import type { Inventory } from "../../../read/inventory.js";
import { hookOf } from "../../containers/hook.js";
import { rolesOf } from "../../containers/roles.js";
import { subjectOf, type Running } from "../../containers/running.js";
import { fixFor, hookFor, lackedDrainOf, sentenceFor, serverOf } from "../../server-fix.js";
import { eachServing, type Rule, type Violation } from "../rule.js";

function check(running: Running, inventory: Inventory): Violation | [] {
  const [server, hook] = [serverOf(running, inventory), hookOf(running, inventory)];
  // The rules about hooks report one that is missing, cannot run or does not wait.
  if (!server || !hook || hook.seconds === 0) return [];
  const drain = lackedDrainOf(server, running, inventory);
  const { lacksSignal, takesScript, signal } = server;
  if (!lacksSignal && !drain) return [];

  const seconds = Math.ceil(hook.seconds);
  const ofSignal = takesScript
    ? hookFor(server, { seconds, keepAlive: false }, running, inventory)
    : `Give its image STOPSIGNAL SIG${signal}`;
  const unless = lacksSignal ? `its image has STOPSIGNAL SIG${signal}` : "its image sets it up otherwise";
  return {
    place: hook.place,
    message: `${subjectOf(running.container)} can cut its open requests after its hook, unless ${unless}.`,
    fix: fixFor(server, [...(lacksSignal ? [ofSignal] : []), ...(drain ? [sentenceFor(drain, server)] : [])]),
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
