import { quote } from "shell-quote";
import type { Trial } from "../model/trial.js";
import type { RunFile } from "../record/run-file.js";

const isAboutClaims = (source: string): boolean => /^claims($|[/\\][^.]*$)|\.ts$/.test(source);

/** The command that runs a trial again. If the record names no source, the scenario's name finds a shipped one. */
export function commandFor({ scenario, variant, disruption }: Trial, command: RunFile["command"]): string {
  const { name = "run", sources: given = [], flags = [] } = command ?? {};
  if (name === "watch") return `${quote(["npx", "drainlab", name, ...given, ...flags, "--"])} COMMAND`;
  if (name !== "run") return quote(["npx", "drainlab", name, ...flags, "--disruption", disruption]);
  const sources = given.filter((source) => !isAboutClaims(source));
  const picks = ["--variant", variant, "--disruption", disruption, ...flags];
  return quote(["npx", "drainlab", "run", ...(sources.length > 0 ? sources : [scenario]), ...picks]);
}
