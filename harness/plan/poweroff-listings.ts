import { realpathSync } from "node:fs";
import { drainsThenPowersOff } from "../model/disruptions.js";
import { fileAndLine, within } from "../model/place.js";
import { shippedFile } from "../scenario/shipped.js";
import type { Selection } from "./select.js";

// These are listed by name, because a user's own scenario may be kept in the same folder.
const SHIPPED = ["shutdown-matrix", "incidents/poweroff-keeps-endpoints"];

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
    // A file that came through stdin or a pipe has no real path.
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
