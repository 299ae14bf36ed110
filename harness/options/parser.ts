/** Sets commander up to split words into options and to print the help. `readOptions` checks the values. */
import { Option, type Command } from "commander";
import { describe, usageOf, type Options } from "./option.js";

/** The help shows the `common` options first, and the others by topic. */
export function addOptions(command: Command, options: Options, common: string[] = []): Command {
  const rank = (name: string): number => (common.includes(name) ? common.indexOf(name) : common.length);
  for (const [name, option] of Object.entries(options).sort(([a], [b]) => rank(a) - rank(b))) {
    const parsed = new Option(usageOf(name, option), describe(option));
    if (option.placeholder) parsed.argParser((word, earlier: string[] = []) => [...earlier, word]);
    if (common.length > 0) parsed.helpGroup(common.includes(name) ? "Common options:" : `${option.group}:`);
    command.addOption(parsed);
  }
  return command;
}
