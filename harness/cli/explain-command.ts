import { Option, type Command } from "commander";
import type { ExplainFlags } from "./explain.js";
import { collect, contextOption, examples } from "./options.js";

export function addExplain(program: Command): void {
  program
    .command("explain")
    .description("say what a Terminating pod is waiting for, and the safest next command; it only reads")
    .argument("[pod]", "NAME or pod/NAME (default: every Terminating pod)")
    .option("-n, --namespace <name>", "(default: all, or the context's for a named pod)")
    .addOption(new Option("-A, --all-namespaces", "look in every namespace").conflicts("namespace"))
    .addOption(contextOption("a context of your kubeconfig; the current one is never used unasked"))
    .addOption(
      new Option("-f, --filename <dump>", "pods, nodes and events: a file, a folder, or - for stdin (repeatable)")
        .argParser(collect)
        .conflicts(["context", "save"]),
    )
    .option("--at <time>", "when the dump was taken, such as 2025-03-01T12:00:00Z (default: now)")
    .option("--save <dir>", "keep the evidence from a cluster in this new folder")
    .option("--json", "print the explanations as JSON")
    .addHelpText("after", examples("drainlab explain db-0 -n shop --context prod --save evidence"))
    .action(async (pod: string | undefined, flags: ExplainFlags) => (await import("./explain.js")).explain(pod, flags));
}
