import type { Command } from "commander";

// Where the results go changes nothing, and a trial names its own variant and disruption.
const LEFT_OUT = ["out", "json", "variant", "disruption"];

/** The flags that the user gave to `run`, as words. With its scenarios, they repeat a trial. */
export function flagsToRepeat(command: Command): string[] {
  return command.options.flatMap((option) => {
    const name = option.attributeName();
    if (LEFT_OUT.includes(name) || command.getOptionValueSource(name) !== "cli") return [];
    const flag = option.long ?? "";
    const values = [command.getOptionValue(name) as string | number | string[]].flat();
    return option.isBoolean() ? flag : values.flatMap((value) => [flag, String(value)]);
  });
}
