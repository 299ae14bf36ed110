import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { KUBERNETES_VERSION } from "../cluster/versions.js";
import { EXIT, UserFacingError } from "../errors.js";
import { VERSION } from "../package-files.js";
import { plainText } from "../report/plain-text.js";
import { STEPS } from "../scenario/disruptions.js";
import type { LintFlags } from "./lint.js";
import type { ReportFlags } from "./report.js";
import { flagsToRepeat } from "./run-command.js";
import type { RunFlags } from "./run.js";

// Each command is imported when it is called: the Kubernetes client alone takes most of a second to load.
const program = new Command("drainlab")
  .description("Shows, on a real Kubernetes cluster, whether stopping pods loses requests, why, and what fixes it.")
  .version(VERSION)
  .enablePositionalOptions()
  .exitOverride();

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function number(value: string): number {
  if (!/^-?\d+(\.\d+)?$/.test(value.trim())) throw new InvalidArgumentError("Expected a number.");
  return Number(value);
}

function count(value: string): number {
  if (!/^0*[1-9]\d*$/.test(value.trim())) throw new InvalidArgumentError("Expected a whole number, 1 or more.");
  return Number(value);
}

function nodeImageOption(): Option {
  const description = "what a new cluster's nodes are made of (default: kindest where an engine runs)";
  return new Option("--node-image <image>", description).choices(["kindest", "packages"]);
}

/** The keys of a scenario's `cluster:`, which they override. */
function withClusterOptions(command: Command): Command {
  return command
    .optionsGroup("The cluster:")
    .addOption(nodeImageOption())
    .option("--kubernetes <version>", `such as 1.33.7 (default: ${KUBERNETES_VERSION})`)
    .option("--proxy-mode <mode>", "kube-proxy's: iptables (default) or nftables")
    .option("--workers <n>", "worker nodes (default: 2)")
    .option("--shutdown-grace <seconds>", "the kubelet's budget for a graceful node shutdown (default: 20)")
    .option("--shutdown-grace-critical <seconds>", "the end of it that is for critical pods (default: a quarter)")
    .option("--kind-config <file>", "a kind configuration of your own")
    .option("--setup <command>", "a shell command to run before the nodes must be Ready (repeatable)", collect);
}

const run = program
  .command("run")
  .description("run scenarios, and report what each variant lost")
  .argument(
    "[scenario...]",
    "files, folders, - for stdin, or names of shipped scenarios such as quick, claims or claims/ID (default: shutdown-matrix)",
  )
  .option("--out <dir>", "where to write the run (default: reports/<time>-<scenario>)")
  .option("--json", "print result.json instead of the table")
  .option("--variant <name>", "run only this variant (repeatable)", collect)
  .option("--disruption <name>", `${STEPS.join(", ")}, or a chain such as drain+poweroff (repeatable)`, collect)
  .option("--out-of-service", "after a power-cut, taint the node out-of-service")
  .option("--via <path>", "only streams by service, proxy or ingress (repeatable)", collect)
  .option("--connection <kind>", "only fresh or keep-alive streams (repeatable)", collect)
  .option("--repeat <n>", "how often each trial is disrupted", number)
  .option("--rate <n>", "requests a second on each stream", number)
  .option("--max-errors <n>", "failed requests that a trial may have and still pass", number)
  .option("--parallel <n>", "trials side by side (default: what the cores carry)", count)
  .addOption(new Option("--serial", "one trial at a time").conflicts("parallel"))
  .addOption(new Option("--engine <name>", "what sends the requests").choices(["undici"]).default("undici"));
withClusterOptions(run).action(async (sources: string[], flags: RunFlags) => {
  process.exitCode = await (await import("./run.js")).run(sources, flags, flagsToRepeat(run));
});

program
  .command("lint")
  .description("find shutdown mistakes in manifests; it needs no cluster")
  .argument("<path...>", "files, folders, or - for stdin")
  .option("--ignore <rules>", "leave out these rules, with commas between them (repeatable)", collect)
  .addOption(
    new Option("--fail-on <severity>", "the least that gives exit 1")
      .choices(["error", "warning", "info", "never"])
      .default("error"),
  )
  .option("--json", "print the findings as JSON")
  .action(async (sources: string[], flags: LintFlags) => {
    process.exitCode = await (await import("./lint.js")).lintManifests(sources, flags);
  });

program
  .command("report")
  .description("judge a stored run again, and write its reports; it needs no cluster")
  .argument("<run-dir>", "a folder that holds record/")
  .option("--out <dir>", "where to write the reports (default: beside record/)")
  .option("--json", "print result.json instead of the table")
  .action(async (folder: string, flags: ReportFlags) => {
    process.exitCode = await (await import("./report.js")).report(folder, flags);
  });

program
  .command("compare")
  .description("say what got worse or better between two stored runs")
  .argument("<old-dir>")
  .argument("<new-dir>")
  .option("--json", "print the comparison as JSON")
  .action(async (old: string, now: string, flags: { json?: boolean }) => {
    process.exitCode = await (await import("./compare.js")).compare(old, now, flags);
  });

const cluster = program.command("cluster").description("keep a cluster between runs").enablePositionalOptions();
withClusterOptions(cluster.command("up").description("start a cluster that later runs reuse")).action(
  async (flags: RunFlags) => (await import("./cluster.js")).up(flags),
);
cluster
  .command("down")
  .description("delete the cluster; builds stay cached")
  .action(async () => (await import("./cluster.js")).down());
cluster
  .command("load")
  .description("put an image on every node")
  .argument("<image-or-tar>", "an image of the cluster's engine, or an archive")
  .action(async (image: string) => (await import("./cluster.js")).load(image));
cluster
  .command("exec")
  .description("run a command with kubectl and the engine's client pointed at the cluster")
  .argument("<command...>")
  .passThroughOptions()
  .action(async (command: string[]) => {
    process.exitCode = await (await import("./cluster.js")).exec(command);
  });

program
  .command("doctor")
  .description("say what this machine has for a cluster, what it lacks, and how to get it")
  .option("--json", "print the checks as JSON")
  .addOption(nodeImageOption())
  .action(async (flags: Pick<RunFlags, "json" | "nodeImage">) => {
    process.exitCode = await (await import("./doctor.js")).doctor(flags);
  });

program
  .command("cleanup")
  .description("restore what a killed run left: cordons, taints, stopped nodes, namespaces, its cluster and its engine")
  .action(async () => (await import("./cleanup.js")).cleanup());

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.badInput;
  if (error instanceof UserFacingError) {
    console.error(plainText(error.message));
    return error.exitCode;
  }
  console.error("This is a bug in drainlab, and says nothing about the workload:", error);
  return EXIT.bug;
}

// Node's own exit code for a crash is 1, which here means lost requests.
process.on("uncaughtException", (error) => process.exit(report(error)));
// A closed pipe or terminal must not stop a run from cleaning up.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = report(error);
}
