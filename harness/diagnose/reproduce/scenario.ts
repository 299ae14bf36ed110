/** Writes the scenario that reproduces an incident's main cause. */
import { quote } from "shell-quote";
import { Document, isCollection, visit } from "yaml";
import type { Reproduction } from "../../model/incident.js";
import type { Group } from "../answer/groups.js";
import { ownPlanOf, type Manifests } from "./own.js";
import { lagOf, type Change, type Target } from "./plan.js";
import { samplePlanOf } from "./sample.js";

/** What is injected if the log shows no lag, though requests came too late. */
const ASSUMED_LAG_SECONDS = 2;
/** With less time after the listener's close, a trial may see no request in it. */
const LEAST_CLOSED_SECONDS = 0.5;

const isEmpty = (value: unknown): boolean =>
  value === undefined || (typeof value === "object" && value !== null && Object.keys(value).length === 0);
const filled = <T extends object>(fields: T): T =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => !isEmpty(value))) as T;

function textOf(scenario: object): string {
  const document = new Document(scenario, { aliasDuplicateObjects: false });
  const isSpreadOut = (key: unknown): boolean => ["workload", "traffic", "variants", "patches"].includes(String(key));
  visit(document, {
    Pair(_, { key, value }) {
      if (isCollection(value) && !isSpreadOut(key)) value.flow = true;
    },
  });
  return document.toString({ lineWidth: 0 });
}

function targetOf({ reason, measures }: Group): { target: Target; notes: string[] } {
  const [cause = "unexplained", ...others] = reason.causes;
  const { lagSeconds, service } = measures;
  const cameLate = cause === "routed-after-close" || cause === "error-while-stopping";
  const delaySeconds = service.deployed?.delaySeconds ?? 0;
  const isMeasured = [...measures.lags.values()].some((lag) => lag?.is === "measured");
  const isAssumed = cameLate && (lagSeconds ?? 0) < LEAST_CLOSED_SECONDS;
  const routeLagSeconds = isAssumed ? delaySeconds + ASSUMED_LAG_SECONDS : (lagSeconds ?? 0);
  const sleepSeconds = Math.max(measures.sleepSeconds, Math.ceil(routeLagSeconds) + ASSUMED_LAG_SECONDS);
  return {
    target: {
      ...measures,
      cause,
      routeLagSeconds,
      sleepSeconds,
      graceSeconds: measures.graceSeconds + sleepSeconds - measures.sleepSeconds,
    },
    notes: [
      ...(others.length > 0
        ? [`The scenario shows ${cause}, which the evidence cannot tell from ${others.join(" or ")}.`]
        : []),
      ...(isAssumed
        ? [`The log shows too little of the route lag, so the scenario assumes ${routeLagSeconds} s.`]
        : []),
      ...(!isAssumed && !isMeasured && reason.belongsTo === "stop"
        ? ["The route lag was not measured, so your hook may have to wait longer than the scenario's."]
        : []),
    ],
  };
}

/** `manifests` is undefined if they cannot be named in a file. It returns nothing if no failure is of a stop or start. */
export function reproductionOf(
  groups: Group[],
  file: string,
  manifests: Manifests | undefined,
): { reproduction: Reproduction; text: string } | undefined {
  // An idle connection is closed at the wrong moment only by luck.
  const main = groups
    .filter(
      ({ reason: { belongsTo, causes } }) =>
        belongsTo !== "neither" && causes.length > 0 && causes[0] !== "idle-close-race",
    )
    .sort((a, b) => b.shown.failed + b.shown.rescued - (a.shown.failed + a.shown.rescued))[0];
  if (!main) return undefined;
  const { target, notes } = targetOf(main);
  const { cause, routeLagSeconds } = target;
  const { deployed } = target.service;
  const whyNotOwn = !manifests
    ? "they came through a pipe"
    : deployed?.hasTwin && `they have ${deployed.shownName} in several namespaces`;
  if (deployed && whyNotOwn) notes.push(`The scenario cannot run your manifests, since ${whyNotOwn}.`);
  const plan = deployed && manifests && !whyNotOwn ? ownPlanOf(target, deployed, manifests) : samplePlanOf(target);
  const variant = (name: string, change: Change, rest = {}): object => filled({ name, ...change, ...rest });
  const scenario = filled({
    formatVersion: 1,
    name: "incident",
    about: `Pods lose requests as ${cause}, behind a gateway that is ${routeLagSeconds} s late.`,
    workload: plan.workload,
    disruptions: plan.disruptions,
    traffic: { routeLag: lagOf(routeLagSeconds), ...plan.traffic, streams: [{ via: "ingress", connection: "fresh" }] },
    defaults: plan.defaults,
    variants: [
      variant("broken", plan.broken, { expect: { verdict: "fail", because: [cause] } }),
      variant("fixed", plan.fixed),
    ],
  });
  const command = quote(["npx", "drainlab", "run", file.replace(/^-/, "./-"), ...(plan.flags ?? [])]);
  const workload = plan.workload ? "manifests" : "sample";
  return { reproduction: { file, cause, workload, notes: [...notes, ...plan.notes], command }, text: textOf(scenario) };
}
