/** What to change for each cause. All fixes of a service share one hook and one grace period. */
import { LISTEN_SECONDS } from "../../analysis/findings/timing.js";
import type { LintFinding } from "../../model/lint-finding.js";
import type { Cause } from "../../model/result.js";
import type { Reason } from "../causes/reasons.js";
import { registerSecondsOf, type Measures } from "./measures.js";

export const REGISTER_MARGIN_SECONDS = 3;

export const hookFailed = ({ service }: Measures): boolean => service.known.some((pod) => pod.hookFailed);

/** Whether the hook must wait longer than the manifests have it. */
export function needsSleep(measures: Measures): boolean {
  const { service, sleepSeconds, countOf } = measures;
  const delaySeconds = hookFailed(measures) ? 0 : service.deployed?.delaySeconds;
  if (delaySeconds !== undefined) return delaySeconds < sleepSeconds;
  return !service.deployed || countOf("routed-after-close") + countOf("error-while-stopping") > 0;
}

export const needsGrace = ({ service, graceSeconds }: Measures): boolean =>
  graceSeconds > (service.deployed?.graceSeconds ?? 0);

export const findingOf = ({ service }: Measures, id: string): LintFinding | undefined =>
  service.deployed?.findings.find((finding) => finding.id === id);

function podLines(measures: Measures): string[] {
  const { service, sleepSeconds, graceSeconds } = measures;
  const hook =
    service.deployed?.hookOnlyWaits === false
      ? `# Have the preStop hook wait ${sleepSeconds} s before it does anything else.`
      : `lifecycle: { preStop: { sleep: { seconds: ${sleepSeconds} } } } # in the container, to outlast the routes`;
  const grace = `terminationGracePeriodSeconds: ${graceSeconds} # ${service.deployed ? "" : "or more, "}in the pod's spec`;
  return [...(needsSleep(measures) ? [hook] : []), ...(needsGrace(measures) ? [grace] : [])];
}

const withLines = (advice: string, lines: string[]): string =>
  lines.length > 0 ? [`${advice}:`, ...lines].join("\n") : `${advice}.`;

/** What `lint` finds in the manifests that would account for the cause. */
function lintSays(measures: Measures, ids: string[]): string {
  const found = ids.flatMap((id) => findingOf(measures, id) ?? []);
  return found
    .map(({ file, line, message, fix }) => `${file}:${line}: ${message} ${fix.replace(/(?<!\.)$/, ".")} `)
    .join("");
}

const HOOK_RULES = ["hook-cannot-run", "hook-not-in-image", "hook-stops-first", "proxy-stops-first"];

const outlastRoutes = (measures: Measures): string =>
  withLines(
    `${hookFailed(measures) ? "The events show that the preStop hook failed. " : ""}${lintSays(measures, HOOK_RULES)}` +
      "Keep the server serving until the gateway has let go of the pod",
    podLines(measures),
  );

const FIXES: Partial<Record<Cause, (measures: Measures) => string>> = {
  "routed-after-close": outlastRoutes,
  "error-while-stopping": outlastRoutes,
  "idle-close-race": (it) =>
    withLines(
      `On SIGTERM, answer with \`Connection: close\` for ${LISTEN_SECONDS} s before closing idle connections`,
      podLines(it),
    ),
  "cut-in-flight": (it) =>
    withLines(
      `${lintSays(it, ["shell-as-pid1", "proxy-stops-first"])}On SIGTERM, finish every request, and only then exit`,
      podLines(it),
    ),
  killed: (it) =>
    withLines(
      `${lintSays(it, ["shell-as-pid1"]) || "See that SIGTERM reaches the server. "}Leave time for the hook and then the longest request`,
      podLines(it),
    ),
  "not-listening-yet": ({ service: { deployed } }) =>
    deployed?.container.readinessProbe
      ? "The container has a readiness probe. Have it check the port that serves the requests."
      : withLines("Add a readiness probe", [
          `readinessProbe: { tcpSocket: { port: ${deployed?.port ?? "PORT"} } } # in the container`,
        ]),
  "no-ready-endpoint": (it) =>
    `${lintSays(it, ["downtime-strategy", "single-replica"])}Keep a pod ready throughout: two replicas, maxUnavailable: 0 and a PodDisruptionBudget.`,
  "not-registered-yet": (it) =>
    withLines("Keep the old pods until the new ones are in use, with the balancer's readiness gate, or else with", [
      `minReadySeconds: ${registerSecondsOf(it) + REGISTER_MARGIN_SECONDS} # in the workload's spec`,
    ]),
  "node-unreachable": () => "Drain a node before it goes. After a power cut, only retries help.",
};

export function fixOf({ causes, belongsTo }: Reason, measures: Measures): string | null {
  const [cause] = causes;
  return cause && causes.length === 1 && belongsTo !== "neither" ? (FIXES[cause]?.(measures) ?? null) : null;
}
