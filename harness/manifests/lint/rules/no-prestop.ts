import { KUBERNETES_GRACE_SECONDS } from "../../../model/kubernetes/objects.js";
import { within } from "../../../model/place.js";
import { graceOf, LEAST_DRAIN_SECONDS, longestHook } from "../grace.js";
import { meansToHave } from "../stray-fields.js";
import { eachServing, type Rule } from "./rule.js";

const ADVISED_HOOK_SECONDS = 5;

export const noPrestop: Rule = {
  severity: "warning",
  reason:
    "New connections still come for a moment after SIGTERM. Unless the app itself goes on listening, they are refused.",
  check: eachServing((workload) => {
    if (longestHook(workload) || meansToHave(workload, "lifecycle", "preStop")) return [];
    // The server keeps the time that it had after SIGTERM, unless that was too short already.
    const had = graceOf(workload);
    const needed = (had < LEAST_DRAIN_SECONDS ? KUBERNETES_GRACE_SECONDS : had) + ADVISED_HOOK_SECONDS;
    const grace = had < KUBERNETES_GRACE_SECONDS ? `, and terminationGracePeriodSeconds: ${needed}` : "";
    const fix = `lifecycle: { preStop: { sleep: { seconds: ${ADVISED_HOOK_SECONDS} } } }${grace}`;
    return { place: within(workload.podPlace, "spec", "containers"), message: "No container has a preStop hook.", fix };
  }),
};
