import type { z } from "zod";
import type { Expectation, FindingId } from "../model/trial.js";
import type { Disruption } from "../options/groups.js";
import type { scenarioSchema, variantSchema } from "../scenario/schema/schema.js";

type Expected = Expectation["verdict"] | { verdict: "fail"; because?: FindingId[] };

export interface Variant extends Omit<z.input<typeof variantSchema>, "name" | "disruptions" | "expect"> {
  name: string;
  disruptions?: Disruption[];
  expect?: Expected | Partial<Record<Disruption | "default", Expected>>;
}

/** The keys of a scenario file. Its paths are relative to the current folder. */
export interface Scenario extends Omit<
  z.input<typeof scenarioSchema>,
  "$schema" | "formatVersion" | "name" | "disruptions" | "variants"
> {
  formatVersion?: 1;
  name: string;
  disruptions?: Disruption[];
  variants: Variant[];
}

/** Gives a value its type. `run` checks it as it checks a file, before anything starts. */
export function defineScenario(scenario: Scenario): Scenario {
  return { formatVersion: 1, ...scenario };
}
