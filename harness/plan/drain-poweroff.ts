/** Machines have stopped dead in a poweroff after a drain, on nodes made from packages. There it runs only by name. */
import { realpathSync } from "node:fs";
import { EnvironmentError } from "../errors.js";
import { drainsThenPowersOff } from "../model/disruptions.js";
import { fileAndLine, within } from "../model/place.js";
import type { LeftOut } from "../model/run-facts.js";
import type { Trial } from "../model/trial.js";
import { shippedFile } from "../scenario/shipped.js";
import { printable } from "../text/wording.js";
import type { Plan } from "./plan.js";
import type { Selection } from "./select.js";

// By name, since a user's own scenario may well be kept in the same folder.
const SHIPPED = ["shutdown-matrix", "incidents/poweroff-keeps-endpoints"];

const WHY = "with drainlab's own engine or the packages node image, machines have stopped dead in that step";

/** Where a scenario lists a poweroff after a drain. */
export interface Listing {
  scenario: string | undefined;
  variant: string;
  /** Its file and line. */
  where: string;
  isShipped: boolean;
}

function isShipped(file: string): boolean {
  try {
    return SHIPPED.some((name) => realpathSync(shippedFile(name)) === realpathSync(file));
  } catch {
    // It came by stdin, or by a pipe.
    return false;
  }
}

export function listingsOf(selections: readonly Selection[]): Listing[] {
  return selections
    .filter(({ disruptions }) => disruptions.some(drainsThenPowersOff))
    .map(({ variant: { scenario, spec, place }, point }) => ({
      scenario: scenario.spec.name,
      variant: point.name,
      where: fileAndLine(within(spec.disruptions ? place : scenario.place, "disruptions")),
      isShipped: isShipped(scenario.file),
    }));
}

/** The trials with a poweroff after a drain that `--disruption` did not name. */
export function unnamedPoweroffs({ trials }: Plan, named: readonly string[] = []): Trial[] {
  const names = named.map((name) => name.replace(/\s/g, ""));
  return trials.filter(({ disruption }) => drainsThenPowersOff(disruption) && !names.includes(disruption));
}

/**
 * The plan without these trials.
 * @throws EnvironmentError where one is the user's own, or nothing else is left: exit 0 would then pass for its verdict.
 */
export function leaveOut(plan: Plan, unnamed: readonly Trial[]): Plan {
  const trials = plan.trials.filter((trial) => !unnamed.includes(trial));
  const isEmpty = trials.length + plan.claims.length === 0;
  const refusals = unnamed.flatMap(({ id, scenario, variant, disruption }) => {
    const listing = plan.listings?.find((it) => it.scenario === scenario && it.variant === variant);
    if (listing?.isShipped && !isEmpty) return [];
    return printable(`${listing?.where ?? id}  ${disruption} runs here only with --disruption ${disruption}`);
  });
  if (refusals.length > 0) {
    const advice = `Nothing was started: ${WHY}. Add that flag on a machine that you can lose, pick other disruptions with it, or use Docker or Podman with kindest/node.`;
    throw new EnvironmentError([...new Set(refusals), advice].join("\n"));
  }
  const leftOut = unnamed.map(({ id, scenario, variant, disruption }): LeftOut => {
    const reason = `${WHY}. On a machine that you can lose, run it with --variant ${variant} --disruption ${disruption}.`;
    return { id, scenario, variant, disruption, reason };
  });
  return { ...plan, trials, leftOut };
}
