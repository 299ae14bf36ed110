/** `--service`, `--since` and `--until`. */
import { InputError } from "../../basics/errors.js";
import { loosenessOf } from "../../diagnose/names.js";
import type { Scope, Traffic } from "../../diagnose/tally/traffic.js";
import { timeOfFlag } from "../../explain/dump/dump-time.js";
import { timeText } from "../../explain/objects.js";
import type { Problems } from "../../input/problems.js";
import type { OptionsOf } from "../../options/commands.js";
import { printable, show, suggest } from "../../text/wording.js";

type Options = OptionsOf<"diagnose">;

export function scopeOf({ service, since, until }: Options, problems: Problems): Scope {
  const sinceMs = timeOfFlag("--since", since, problems) ?? -Infinity;
  const untilMs = timeOfFlag("--until", until, problems) ?? Infinity;
  if (sinceMs > untilMs) problems.about("--until", "is before --since");
  return {
    sinceMs,
    untilMs,
    wantsService: (name) => service === undefined || loosenessOf(service, name) !== undefined,
  };
}

/** Leaves out `cart-api` if `cart` was asked for and is there too. @throws InputError if no request is left. */
export function narrowed(traffic: Traffic, { service, since }: Options): Traffic {
  const { names, firstMs, lastMs } = traffic.all;
  const loosenessIn = (name: string): number => (service === undefined ? 0 : (loosenessOf(service, name) ?? Infinity));
  const least = names.reduce((best, name) => Math.min(best, loosenessIn(name)), Infinity);
  const services = traffic.services.filter(({ name }) => loosenessIn(name) === least);
  if (services.some(({ requests }) => requests > 0)) return { ...traffic, services };

  const named = names.filter(Boolean);
  if (service !== undefined && names.length > 0 && services.length === 0) {
    const cause = named.length > 0 ? `has no service ${show(service)}${suggest(service, named)}` : "names no service";
    throw new InputError([printable(`--service: the log ${cause}`)]);
  }
  const span = `it goes from ${timeText(firstMs)} to ${timeText(lastMs)}`;
  throw new InputError([
    `${since === undefined ? "--until" : "--since"}: the log has no ${service ? "such " : ""}request in that time; ${span}`,
  ]);
}
