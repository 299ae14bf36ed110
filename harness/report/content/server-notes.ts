/** What drainlab saw of the user's own server, and the patch that it wrote for it. */
import { quote } from "shell-quote";
import type { TrialResult } from "../../model/result.js";
import { plainLine } from "../../text/plain-text.js";

/** PID 1 on one line, with each absolute path cut to its last part. It is undefined if it was not seen. */
export function pid1Of({ pid1, config }: TrialResult): string | undefined {
  if (config.app !== "user") return config.app === "aspnet" ? "dotnet" : config.pid1;
  return plainLine(pid1 ?? "").replace(/(?<=^|[\s(])\/(?:[^\s/]+\/)+(?=\S)/g, "") || undefined;
}

export function serverNotes({ server }: TrialResult): string[] {
  return server ? [`Server: ${server.name}, recognised by ${server.by}.`] : [];
}

// A word of a quoted command: quoted stretches, escaped characters and anything else but a space.
const PATCH_FLAG = / --patch (?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\])+/g;

/** The command that tests the workload with the patch at `path`. */
export function patchCommand({ command, patch }: TrialResult, path: string): string {
  const flag = quote(["--patch", path]);
  if (!command.startsWith("npx drainlab verify ")) return `npx drainlab verify -f MANIFESTS ${flag}`;
  // The command names the user's own patches even for `as-is`, which did not have them.
  return `${patch?.goesOnTop ? command : command.replace(PATCH_FLAG, "")} ${flag}`;
}

/** Where the patch is, whether it is enough, and on a second line the command that tries it. */
export function patchNotes(trial: TrialResult, folder?: string): string[] {
  if (!trial.patch) return [];
  const { file, isEnough, goesOnTop } = trial.patch;
  const path = `${folder?.replace(/\/+$/, "") ?? "RUN_DIR"}/${file}`;
  const place = folder === undefined ? `${file}, in the run's folder,` : path;
  const next = isEnough
    ? "Try it:"
    : "It is not enough alone: first make the change that no patch can make, such as one to the server's code. Then try it:";
  const base = goesOnTop ? ", on top of the variant's own" : "";
  return [`Patch: ${plainLine(place)} has the changes to the manifests${base}. ${next}\n${patchCommand(trial, path)}`];
}
