/** Commander lets a later value replace an earlier one. Here an option keeps all of its values, or is refused. */
import { isDeepStrictEqual } from "node:util";
import type { Command, Option } from "commander";
import { InputError } from "../errors.js";

const SEVERAL_REQUESTS = "For several requests, list them under `traffic.requests` in a scenario.";

const HINTS: Record<string, string> = {
  workload: "Test each workload in a run of its own.",
  path: SEVERAL_REQUESTS,
  slowPath: SEVERAL_REQUESTS,
};

type Pair = (string | undefined)[];

/** The names and values in one word, for the options that end up as a map. */
function pairsIn(option: Option, word: string, parsed: unknown): Pair[] {
  if (option.attributeName() === "header") {
    const [, name, value] = /^\s*([\w!#$%&'*+.^`|~-]+)\s*:(.*)$/s.exec(word) ?? [];
    return name === undefined ? [] : [[name.toLowerCase(), value?.trim()]];
  }
  const isMap = typeof parsed === "object" && !Array.isArray(parsed);
  return isMap ? word.split(",").map((pair) => pair.trim().split("=")) : [];
}

function keeps(now: unknown, earlier: unknown): boolean {
  if (Array.isArray(now) && Array.isArray(earlier))
    return earlier.every((item) => now.some((other) => isDeepStrictEqual(item, other)));
  if (typeof now === "object" && typeof earlier === "object")
    return isDeepStrictEqual({ ...now, ...earlier }, { ...now });
  return now === earlier;
}

/** No message repeats a value, which may be a secret. */
function guard(command: Command, option: Option): void {
  const [key, event, flag] = [option.attributeName(), `option:${option.name()}`, option.long ?? option.flags];
  const named = new Map<string | undefined, string | undefined>();
  let earlier: unknown;

  // A command is an EventEmitter, though its types show only `on`. Commander's own listener runs between these two.
  (command as unknown as NodeJS.EventEmitter).prependListener(event, () => {
    earlier = command.getOptionValueSource(key) === "cli" ? command.getOptionValue(key) : undefined;
  });
  command.on(event, (word: string | null | undefined) => {
    const now: unknown = command.getOptionValue(key);
    for (const [name, value] of pairsIn(option, word ?? "", now)) {
      if (named.has(name) && named.get(name) !== value)
        throw new InputError([`${flag}: ${name} is given more than once, and can have only one value.`]);
      named.set(name, value);
    }
    if (earlier !== undefined && !keeps(now, earlier))
      throw new InputError([`${flag}: is given more than once, and takes one value. ${HINTS[key] ?? "Keep one."}`]);
  });
}

/** Covers every option that `command` and its subcommands have by now. */
export function refuseDroppedValues(command: Command): void {
  for (const option of command.options) guard(command, option);
  for (const subcommand of command.commands) refuseDroppedValues(subcommand);
}
