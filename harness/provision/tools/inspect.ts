import { askCommand } from "../../cluster/command.js";
import { TOOLS, type ToolName } from "./catalogue.js";

export type Inspection = { usable: true; version: string } | { usable: false; problem: string };

/** Asks a program for its version. A problem is worded to follow the program's name. */
export async function inspectTool(name: ToolName, path: string, signal?: AbortSignal): Promise<Inspection> {
  const spec = TOOLS[name];
  const output = await askCommand(path, spec.versionArguments, { signal });
  const version = spec.versionPattern.exec(output ?? "")?.[1];
  if (!version) return { usable: false, problem: "does not answer with its version" };
  const objection = spec.objectionTo(version);
  return objection ? { usable: false, problem: `is ${version}, ${objection}` } : { usable: true, version };
}
