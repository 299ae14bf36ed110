import { hookOf } from "../../containers/hook.js";
import { rolesOf } from "../../containers/roles.js";
import { subjectOf } from "../../containers/running.js";
import { shutdownSettingsOf } from "../../containers/timeouts.js";
import { serverOf, wholeFixFor } from "../../server-fix.js";
import { meansToHave } from "../../stray-fields.js";
import { eachServing, type Rule } from "../rule.js";

export const proxyStopsFirst: Rule = {
  severity: "warning",
  reason: "Containers stop side by side. A proxy with no hook gets SIGTERM at once, while the app still needs it.",
  shownBy: "incidents/sidecar-stops-first",
  check: eachServing((workload, inventory) => {
    if (meansToHave(workload, "lifecycle", "preStop")) return [];
    const { proxies, listeners } = rolesOf(workload, inventory);
    const inFront = new Set(listeners);
    return proxies.flatMap((proxy) => {
      // A proxy in front must go on listening. For one behind the app, it is enough to keep its connections.
      const settings = shutdownSettingsOf(proxy, inventory).filter(
        ({ kind }) => kind === "delay" || !inFront.has(proxy),
      );
      if (hookOf(proxy, inventory) || settings.length > 0) return [];
      const server = inFront.has(proxy) ? serverOf(proxy, inventory) : undefined;
      return {
        place: proxy.place,
        message: `${subjectOf(proxy.container)} is a proxy ${inFront.has(proxy) ? "in front of" : "beside"} the app. It has no preStop hook, so it stops first.`,
        fix: server
          ? wholeFixFor(server, proxy, inventory)
          : "Make it a native sidecar: move it to initContainers, with restartPolicy: Always. Or give it a preStop hook that lasts until the app has finished.",
      };
    });
  }),
};
