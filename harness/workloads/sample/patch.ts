import { devNull } from "node:os";
import { EnvironmentError } from "../../basics/errors.js";
import { runCommand } from "../../cluster/host/command.js";
import type { Context } from "../../cluster/host/context.js";
import { withClusterLock } from "../../cluster/host/lock.js";
import { isBuiltIn, type KubeObject } from "../../model/kubernetes/objects.js";
import type { Patcher } from "../../plan/vary.js";
import { findTool, resolveTool, type Tool } from "../../provision/tools/resolve.js";

/** Patches with `kubectl patch --local`, which knows the merge keys of every built-in list, and needs no cluster. */
export function createPatcher(context: Context): Patcher {
  let kubectl: Promise<Tool> | undefined;
  return async (object, patch) => {
    kubectl ??= findTool("kubectl", context.home).then(
      (found) => found ?? withClusterLock(context, (locked) => resolveTool("kubectl", locked)),
    );
    const { path } = await kubectl;
    const type = isBuiltIn(object) ? "strategic" : "merge";
    const flags = ["--local", "--filename=-", "--output=json", `--type=${type}`];
    const args = ["patch", ...flags, "--patch", JSON.stringify(patch)];
    try {
      const options = { input: JSON.stringify(object), env: { KUBECONFIG: devNull }, signal: context.signal };
      return JSON.parse(await runCommand(path, args, options)) as KubeObject;
    } catch (error) {
      if (!(error instanceof EnvironmentError)) throw error;
      // The first line is the command, with the whole patch in it.
      return { refusal: `a patch does not apply: ${error.message.split("\n").slice(1).join("").trim()}` };
    }
  };
}
