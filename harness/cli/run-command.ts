import type { Command } from "commander";
import { REDACTED } from "../secrets/redact.js";

// Where the results go changes nothing, and a trial names its own variant and disruption.
const LEFT_OUT = ["out", "json", "variant", "disruption", "yes"];

const WITHOUT_SECRETS: Record<string, (value: string) => string> = {
  header: (line) => line.replace(/:.*/s, `: ${REDACTED}`),
  body: (body) => (body.startsWith("@") ? body : REDACTED),
};

/** The flags that the user gave, as words. With the command's arguments, they repeat a trial. */
export function flagsToRepeat(command: Command): string[] {
  return command.options.flatMap((option) => {
    const name = option.attributeName();
    if (LEFT_OUT.includes(name) || command.getOptionValueSource(name) !== "cli") return [];
    const flag = option.long ?? "";
    const values = [command.getOptionValue(name) as string | number | string[] | object].flat();
    const words = values.flatMap((value) =>
      typeof value === "object" ? Object.entries(value).map((pair) => pair.join("=")) : String(value),
    );
    return option.isBoolean() || option.negate
      ? flag
      : words.flatMap((word) => [flag, WITHOUT_SECRETS[name]?.(word) ?? word]);
  });
}
