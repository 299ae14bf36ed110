import { Command } from "commander";
import { InputError, messageOf } from "../basics/errors.js";
import { COMMANDS, type CommandName, type DeclaredOptions, type OptionsOf } from "../options/commands.js";
import type { Inputs, Options } from "../options/option.js";
import { addOptions } from "../options/parser.js";
import { readOptions } from "../options/read.js";
import { redactorFor } from "../secrets/redact.js";
import { plainText } from "../text/plain-text.js";

/** Every option other than these three is the flag of the same name: `routeLag` is `--route-lag`. */
export interface CallOptions {
  /** Flags as the command line takes them: `["--probe-namespace", "tools"]`. */
  flags?: readonly string[];
  /** Interrupts as Ctrl-C does. The call rejects with its reason once the cluster is restored. */
  signal?: AbortSignal;
  /** Gets each line of progress. */
  onProgress?: (line: string) => void;
}

/** Without the options that only choose what is printed. `verify` takes the file names as its first argument. */
type ApiOptions<Name extends CommandName> = CallOptions &
  Omit<Inputs<DeclaredOptions<Name>>, "json" | "verbose" | "list" | "dryRun" | "filename">;

export type ClusterOptions = ApiOptions<"cluster up">;
export type RunOptions = ApiOptions<"run">;
export type VerifyOptions = ApiOptions<"verify">;

function parseFlags(options: Options, words: readonly string[]): object {
  const parser = new Command().helpOption(false).exitOverride();
  parser.configureOutput({ outputError: () => undefined });
  try {
    return addOptions(parser, options).parse(words.map(String), { from: "user" }).opts();
  } catch (error) {
    throw new InputError(plainText(redactorFor([])(messageOf(error))).split("\n"));
  }
}

/** Gives the options and the `flags` the same checks as the command line's. @throws InputError */
export function checkOptions<Name extends CommandName>(command: Name, given: CallOptions): OptionsOf<Name> {
  const declared: Options = COMMANDS[command].options;
  const named = { ...given, flags: undefined, signal: undefined, onProgress: undefined };
  const options = readOptions(declared, named, parseFlags(declared, given.flags ?? []));
  if (options.list || options.dryRun) throw new InputError(["--list and --dry-run are only for the command line."]);
  // A list of manifests that turns out empty must not stand for the services of drainlab.yaml.
  if (command === "verify" && !options.filename && !options.config)
    throw new InputError(["--filename: is required; give the manifests to test, or name a list of services as config"]);
  return options as OptionsOf<Name>;
}
