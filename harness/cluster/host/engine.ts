import { runCommand, type CommandOptions } from "./command.js";

/** A container engine, as plain data so that a later command can find the same one again. */
export interface Engine {
  kind: "docker" | "podman" | "own";
  /** The path of the `docker` or `podman` program. */
  client: string;
  /** The variables that point that program, and kind, at the engine. */
  env: Record<string, string>;
}

export function runEngine(engine: Engine, args: readonly string[], options: CommandOptions = {}): Promise<string> {
  return runCommand(engine.client, args, { ...options, env: engine.env });
}
