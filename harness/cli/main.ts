import { Command, Option } from "commander";
import { VERSION } from "../package-files.js";
import type { WatchFlags } from "../plan/options/watch.js";
import { redactorFor } from "../secrets/redact.js";
import { addExplain } from "./explain-command.js";
import type { LintFlags } from "./lint.js";
import {
  collect,
  consent,
  contextOption,
  examples,
  manifests,
  nodeImageOption,
  ourCluster,
  output,
  results,
  retry,
  traffic,
  trials,
  withGroups,
  yourCluster,
} from "./options.js";
import { runProgram } from "./program.js";
import type { ReportFlags } from "./report.js";
import { flagsToRepeat } from "./run-command.js";
import type { RunFlags } from "./run.js";
import type { TuneFlags } from "./tune.js";
import type { VerifyFlags } from "./verify.js";

// Each command is imported when it is called: the Kubernetes client alone takes most of a second to load.
const program = new Command("drainlab")
  .description("Shows, on a real Kubernetes cluster, whether stopping pods loses requests, why, and what fixes it.")
  .version(VERSION)
  .enablePositionalOptions()
  .addHelpText("after", examples("drainlab run quick", "drainlab verify -f k8s/ --load my-app:dev"))
  .configureOutput({ outputError: (text, write) => write(redactorFor([])(text)) })
  .exitOverride();

const run = program
  .command("run")
  .description("run scenarios, and report what each variant lost")
  .argument(
    "[scenario...]",
    "files, folders, - for stdin, or names of shipped scenarios such as quick, incidents or claims/ID (default: shutdown-matrix)",
  )
  .option("--list", "show the shipped scenarios, and stop")
  .option("--dry-run", "check the scenarios, say what would be run, and stop")
  .option("--variant <name>", "run only this variant (repeatable)", collect)
  .option("--out-of-service", "after a power-cut, taint the node out-of-service")
  .addHelpText(
    "after",
    examples("drainlab run quick", "drainlab run --variant graceful --disruption drain --repeat 5"),
  );
withGroups(run, trials, retry, results, traffic, yourCluster, consent, ourCluster).action(
  async (sources: string[], flags: RunFlags & { list?: boolean }) => {
    if (flags.list) return (await import("./list.js")).list(sources, flags);
    process.exitCode = await (await import("./run.js")).run(sources, flags, flagsToRepeat(run));
  },
);

const verify = manifests(program.command("verify"))
  .description("deploy a copy of your own manifests, disrupt it, and report what it lost")
  .option("--patch <file>", "run it with and without this strategic merge patch (repeatable)", collect)
  .option("--dry-run", "say what would be done, and stop")
  .addHelpText("after", examples("helm template . | drainlab verify -f - --load my-app:dev"));
withGroups(verify, trials, retry, results, traffic, yourCluster, consent, ourCluster).action(
  async (flags: VerifyFlags) => {
    process.exitCode = await (await import("./verify.js")).verify(flags, flagsToRepeat(verify));
  },
);

const tune = manifests(program.command("tune"))
  .description("find the smallest preStop and grace period that lose nothing, prove them, and write the patch")
  .option("--longest-request <seconds>", "what the app must finish; without it, the grace period is never lowered")
  .addHelpText(
    "after",
    "\nHere --repeat is for the confirmation (default and least: 10), and --disruption takes one of\nrollout (the default), delete, scale-in and drain.\n" +
      examples("drainlab tune -f k8s/ --load my-app:dev --route-lag 6s --slow-path /export"),
  );
withGroups(tune, trials, output, traffic, yourCluster, consent, ourCluster).action(async (flags: TuneFlags) => {
  process.exitCode = await (await import("./tune.js")).tune(flags, flagsToRepeat(tune));
});

const watch = program
  .command("watch")
  .description("send traffic to a running Service while your own command changes it")
  .usage("[options] <service> -- <command...>")
  .argument("<service>")
  .argument("<command...>", "run once traffic is flowing")
  .option("-n, --namespace <name>", "the Service's (default: the context's)")
  .option("--port <port>", "the Service's port, by number or name")
  .option("--duration <seconds>", "the least time to watch for, from the command's start (default: 30)")
  .option("--timeout <seconds>", "the most (default: 30 minutes more)")
  .option("--also-watch <workload>", "one whose restart counts too, such as ds/kube-proxy (repeatable)", collect)
  .option("--url <url>", "add a stream from this machine, through your own ingress")
  .addHelpText(
    "after",
    examples("drainlab watch checkout -n shop --context prod -- kubectl -n shop rollout restart deploy/checkout"),
  );
withGroups(watch, results, traffic, yourCluster).action(
  async (service: string, words: string[], flags: RunFlags & WatchFlags) => {
    process.exitCode = await (await import("./watch.js")).watch(service, words, flags, flagsToRepeat(watch));
  },
);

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
  .addHelpText("after", examples("drainlab lint k8s/ --fail-on warning"))
  .action(async (sources: string[], flags: LintFlags) => {
    process.exitCode = await (await import("./lint.js")).lintManifests(sources, flags);
  });

addExplain(program);

program
  .command("report")
  .description("judge a stored run again, and write its reports; it needs no cluster")
  .argument("<run-dir>", "a folder that holds record/")
  .option("--out <dir>", "where to write the reports (default: beside record/)")
  .option("--json", "print result.json instead of the table")
  .option("--include-logs", "keep in the reports what the record has of your pods' logs")
  .addHelpText("after", examples("drainlab report reports/before --out again"))
  .action(async (folder: string, flags: ReportFlags) => {
    process.exitCode = await (await import("./report.js")).report(folder, flags);
  });

program
  .command("compare")
  .description("say what got worse or better between two stored runs")
  .argument("<old-dir>")
  .argument("<new-dir>")
  .option("--json", "print the comparison as JSON")
  .addHelpText("after", examples("drainlab compare reports/before reports/after"))
  .action(async (old: string, now: string, flags: { json?: boolean }) => {
    process.exitCode = await (await import("./compare.js")).compare(old, now, flags);
  });

const cluster = program
  .command("cluster")
  .description("keep a cluster between runs")
  .addHelpText("after", examples("drainlab cluster up && drainlab run quick; drainlab cluster down"))
  .enablePositionalOptions();
ourCluster(cluster.command("up").description("start a cluster that later runs reuse"))
  .option("-y, --yes", "do not ask before starting drainlab's own engine")
  .addHelpText("after", examples("drainlab cluster up --workers 3"))
  .action(async (flags: RunFlags) => (await import("./cluster.js")).up(flags));
cluster
  .command("down")
  .description("delete the cluster; builds stay cached")
  .addHelpText("after", examples("drainlab cluster down"))
  .action(async () => (await import("./cluster.js")).down());
cluster
  .command("load")
  .description("put an image on every node")
  .argument("<image-or-tar>", "an image of the cluster's engine, or an archive")
  .addHelpText("after", examples("drainlab cluster load my-app:dev"))
  .action(async (image: string) => (await import("./cluster.js")).load(image));
cluster
  .command("exec")
  .description("run a command with kubectl and the engine's client pointed at the cluster")
  .argument("<command...>")
  .passThroughOptions()
  .addHelpText("after", examples("drainlab cluster exec -- kubectl get pods --all-namespaces"))
  .action(async (command: string[]) => {
    process.exitCode = await (await import("./cluster.js")).exec(command);
  });

program
  .command("doctor")
  .description("say what this machine has for a cluster, what it lacks, and how to get it")
  .option("--json", "print the checks as JSON")
  .addOption(nodeImageOption())
  .addHelpText("after", examples("drainlab doctor"))
  .action(async (flags: Pick<RunFlags, "json" | "nodeImage">) => {
    process.exitCode = await (await import("./doctor.js")).doctor(flags);
  });

program
  .command("cleanup")
  .description("restore what a killed run left: cordons, taints, stopped nodes, namespaces, its cluster and its engine")
  .addOption(contextOption("clear up after a run on this cluster of yours instead"))
  .option("--probe-namespace <name>", "look only for runs that had this one, as a narrow role must")
  .addHelpText("after", examples("drainlab cleanup", "drainlab cleanup --context staging"))
  .action(async (flags: { context?: string; probeNamespace?: string }) =>
    (await import("./cleanup.js")).cleanup(flags),
  );

await runProgram(program);
