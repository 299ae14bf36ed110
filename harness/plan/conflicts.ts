/** Checks for mistakes that show only when several values are read together. */
import { largest } from "../basics/tally.js";
import type { Blame, Problems } from "../input/problems.js";
import { stepsOf } from "../model/disruptions.js";
import { fileAndLine, within } from "../model/place.js";
import type { Trial } from "../model/trial.js";
import { DEFAULTS } from "../scenario/defaults.js";
import type { ResolvedVariant } from "../scenario/inherit.js";
import type { Scenario, Variant } from "../scenario/scenario.js";
import { resolveSettings } from "../scenario/schema/settings.js";
import { show } from "../text/wording.js";
import type { Selection } from "./select.js";

type Named = Pick<Variant, "name" | "place">;

export function checkNames(scenarios: Scenario[], selections: Selection[], problems: Problems): void {
  const scenarioNames = scenarios.map(({ spec, place }) => ({ name: spec.name, place }));
  checkUniqueNames("scenario", scenarioNames, problems);
  for (const scenario of scenarios) {
    const expanded = selections
      .filter(({ variant }) => variant.scenario === scenario && variant.axes.length > 0 && variant.name !== undefined)
      .map(({ variant, point }) => ({ name: point.name, place: variant.place }));
    checkUniqueNames("variant", [...scenario.variants, ...expanded], problems);
  }
}

function checkUniqueNames(kind: string, items: readonly Named[], problems: Problems): void {
  const seen = new Map<string, Named>();
  for (const item of items) {
    if (item.name === undefined) continue;
    // Names become folders, and macOS does not tell those apart by case.
    const key = item.name.toLowerCase();
    const first = seen.get(key);
    if (first === undefined) {
      seen.set(key, item);
      continue;
    }
    const where = fileAndLine(within(first.place, "name"));
    const hint = first.name === item.name ? "" : "; names must differ in more than case";
    problems.at(within(item.place, "name"), `there is already a ${kind} ${show(first.name)}, at ${where}${hint}`);
  }
}

/** Axes are tried in every combination, so some variant has both the longest sleep and the shortest grace period. */
export function checkSleepFitsGrace(variant: ResolvedVariant, problems: Problems): void {
  // The user's manifests have a grace period of their own.
  if (!variant.hasAllSettings || variant.scenario.spec.workload?.manifests) return;
  const { preStop, graceSeconds } = resolveSettings(variant.settings);
  const { axes, set } = variant.spec;
  const grace = (axes?.grace ?? [graceSeconds]).reduce((a, b) => Math.min(a, b));
  const sleeps = (axes?.preStop ?? [preStop]).map((hook) => (hook && "sleep" in hook ? hook.sleep : 0));
  const sleep = largest(sleeps);
  if (sleep <= grace) return;

  const path = axes?.preStop ? ["axes", "preStop"] : set?.preStop ? ["set", "preStop"] : [];
  problems.at(
    within(variant.place, ...path),
    `Kubernetes refuses a sleep action (${sleep}s) that is longer than grace (${grace}s); raise grace, or write preStop: ${sleep}s to try a hook that overruns`,
  );
}

const MAX_IDLE_SECONDS = 2;

/** A connection that is used too seldom is closed as idle, and its stream would silently be a fresh one. */
export function checkRateKeepsAlive({ settings, traffic }: Trial, blame: Blame): void {
  const needed = settings.replicas / MAX_IDLE_SECONDS;
  if (traffic.rate >= needed || traffic.streams.every(({ connection }) => connection === "fresh")) return;
  const advice = `raise the rate to ${needed}, or use only fresh streams`;
  blame(`a rate of ${traffic.rate} cannot keep a connection to each of ${settings.replicas} replicas alive; ${advice}`);
}

/** A setting that the app would ignore must not stand in a report as if it had been tried. */
export function checkSettingsFitApp(variant: ResolvedVariant, problems: Problems): void {
  const { scenario } = variant;
  if (scenario.mistaken.includes("workload")) return;
  const { app = DEFAULTS.app, manifests } = scenario.spec.workload ?? {};
  const unsupported = [
    ...(manifests || app === "aspnet" ? (["pid1", "onSignal", "lameDuck"] as const) : []),
    ...(manifests || app !== "node" ? (["sidecar"] as const) : []),
    ...(manifests || app !== "aspnet" ? (["shutdownTimeout"] as const) : []),
  ];
  for (const setting of unsupported) {
    const places = (["axes", "set"] as const)
      .filter((key) => variant.spec[key]?.[setting] !== undefined)
      .map((key) => within(variant.place, key, setting));
    if (scenario.spec.defaults?.[setting] !== undefined) places.push(within(scenario.place, "defaults", setting));
    if (places.length === 0 && variant.settings[setting] !== undefined) places.push(within(variant.place, "extends"));
    const message = manifests
      ? `${setting} is for sample apps only; change your own with patches`
      : `the ${app} app has no setting ${setting}`;
    for (const place of places) problems.at(place, message);
  }
}

export function checkRoomToScaleIn({ variant, point, disruptions }: Selection, problems: Problems): void {
  const { replicas } = resolveSettings({ ...variant.settings, ...point.set });
  if (variant.scenario.spec.workload?.manifests) return;
  if (!variant.hasAllSettings || replicas > 1 || !disruptions.flatMap(stepsOf).includes("scale-in")) return;
  problems.at(variant.place, "scale-in takes one replica away, so it needs replicas: 2 or more");
}
