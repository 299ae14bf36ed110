import { flagOf, type Options } from "./option.js";

/** The options that the user gave, as words and without secrets. With the command's arguments, they repeat a trial. */
export function flagsToRepeat(options: Options, values: Record<string, unknown>): string[] {
  return Object.entries(options).flatMap(([name, option]) => {
    const { placeholder, inTrialCommand = String } = option;
    const value = values[name] as boolean | number | string | string[] | Record<string, string> | undefined;
    if (value === undefined || !inTrialCommand) return [];
    const flag = flagOf(name, option);
    if (!placeholder) return flag;
    return [value]
      .flat()
      .flatMap((it) => (typeof it === "object" ? Object.entries(it).map((pair) => pair.join("=")) : String(it)))
      .flatMap((word) => [flag, inTrialCommand(word)]);
  });
}
