import { quote } from "shell-quote";
import type { RunFile } from "../record/run-file.js";
import type { Trial } from "../scenario/trial.js";

const isAboutClaims = (source: string): boolean => /^claims($|[/\\][^.]*$)|\.ts$/.test(source);

/** A record with no command of its own leaves the scenario's name, which is enough for a shipped one. */
export function commandFor({ scenario, variant, disruption }: Trial, command: RunFile["command"]): string {
  const sources = command?.sources.filter((source) => !isAboutClaims(source)) ?? [];
  const picks = ["--variant", variant, "--disruption", disruption, ...(command?.flags ?? [])];
  return quote(["npx", "drainlab", "run", ...(sources.length > 0 ? sources : [scenario]), ...picks]);
}
