/**
 * For each command: parse its words, call its function, and print the result. Each is imported only when it is called,
 * because the Kubernetes client alone takes most of a second to load.
 */
import { Command } from "commander";
import { EXIT } from "../basics/errors.js";
import { VERSION } from "../basics/package-files.js";
import type { RunOrPlan } from "../commands/trials/deploy.js";
import { COMMANDS, type CommandDeclaration, type CommandName, type OptionsOf } from "../options/commands.js";
import { addOptions } from "../options/parser.js";
import { readOptions } from "../options/read.js";
import { redactorFor } from "../secrets/redact.js";
import { plainLine } from "../text/plain-text.js";
import { examples, runProgram } from "./program.js";
import { print, runEvents, terminalEvents } from "./terminal.js";

const program = new Command("drainlab")
  .description("Shows, on a real Kubernetes cluster, whether stopping pods loses requests, why, and what fixes it.")
  .version(VERSION, "-V, --version", "print drainlab's version")
  .helpOption("-h, --help", "show this help")
  .enablePositionalOptions()
  .addHelpText("after", examples("drainlab run quick", "drainlab verify -f k8s/ --load my-app:dev"))
  .configureOutput({ outputError: (text, write) => write(redactorFor([])(text)) })
  .exitOverride();

/** Returns the exit code, or nothing for 0. */
type Action<Name extends CommandName> = (options: OptionsOf<Name>, operands: string[]) => Promise<number | void>;

function add<Name extends CommandName>(parent: Command, name: Name, action?: Action<Name>): Command {
  const declared: CommandDeclaration = COMMANDS[name];
  const command = parent.command(name.replace(`${parent.name()} `, "")).description(declared.summary);
  for (const [usage, help] of Object.entries(declared.operands ?? {})) command.argument(usage, help);
  addOptions(command, declared.options, declared.common).addHelpText("after", examples(...declared.examples));
  if (!action) return command;
  return command.action(async () => {
    const options = readOptions(declared.options, command.opts()) as OptionsOf<Name>;
    process.exitCode = (await action(options, command.args)) ?? EXIT.expected;
  });
}

/** Prints the plan of a dry run. A real run has printed its verdicts by now. */
async function finish(ended: RunOrPlan, options: { json?: boolean }): Promise<number | void> {
  if ("result" in ended) return ended.result.exitCode;
  const { dryRunOf, renderDryRun } = await import("../report/plan.js");
  print(dryRunOf(ended), options, () => renderDryRun(ended));
  if (ended.plan.trials.some(({ notDeployed }) => notDeployed)) return EXIT.badInput;
}

add(program, "run", async (options, sources) => {
  if (options.list) {
    const { list } = await import("../commands/list.js");
    return print({ scenarios: await list(sources) }, options, (await import("./render.js")).renderList);
  }
  const { run } = await import("../commands/run.js");
  return finish(await run(sources, options, await runEvents(options)), options);
});

add(program, "verify", async (options) => {
  const { verify } = await import("../commands/verify.js");
  return finish(await verify(options, await runEvents(options)), options);
});

add(program, "tune", async (options) => {
  const { tune } = await import("../commands/tune.js");
  const { renderTune } = await import("../report/tune.js");
  const events = await terminalEvents(options);
  const ended = await tune(options, events);
  if ("plan" in ended) return finish(ended, options);
  const { folder, result, answer, usage } = ended;
  if (options.json || result.cluster) print(answer, options, (_, style) => renderTune(answer, usage, style));
  events.note(`Written to ${folder}: open report.html`);
  return answer.exitCode;
});

add(program, "watch", async (options, [service = "", ...words]) => {
  const { watch } = await import("../commands/watch.js");
  return (await watch(service, words, options, await runEvents(options))).result.exitCode;
}).usage("[options] <service> -- <command...>");

add(program, "init", async (options, [folder]) => (await import("./init.js")).initAndPrint(folder, options));

add(program, "lint", async (options, sources) => (await import("./lint.js")).lintAndPrint(sources, options));

add(program, "diagnose", async (options) => {
  const { diagnose } = await import("../commands/diagnose/diagnose.js");
  const { renderIncident } = await import("../report/incident/terminal.js");
  const { incident, folder } = await diagnose(options, await terminalEvents());
  print(incident, options, renderIncident);
  console.error(plainLine(`Written to ${folder}: open report.html`));
});

add(program, "explain", async (options, [pod]) => {
  const { explain } = await import("../commands/explain.js");
  const { renderExplain } = await import("../report/explain.js");
  print(await explain(pod, options, await terminalEvents()), options, renderExplain);
});

add(program, "report", async (options, [runFolder = ""]) => {
  const { report } = await import("../commands/report.js");
  const { renderTerminal } = await import("../report/terminal.js");
  const { folder, result } = await report(runFolder, options, {
    judged(judged, folder) {
      const place = { verbose: options.verbose, folder, recordIn: runFolder };
      print(judged, options, (_, style) => renderTerminal(judged, { ...style, ...place }));
    },
  });
  console.error(plainLine(`Written to ${folder}: open report.html`));
  return result.exitCode;
});

add(program, "compare", async (options, [oldFolder = "", newFolder = ""]) => {
  const { compare } = await import("../commands/compare.js");
  const comparison = await compare(oldFolder, newFolder);
  print(comparison, options, (await import("../report/comparison.js")).renderComparison);
  return comparison.exitCode;
});

const cluster = add(program, "cluster").enablePositionalOptions();

add(cluster, "cluster up", async (options) => {
  const { name, kubeconfig } = await (await import("../commands/cluster.js")).up(options, await terminalEvents());
  console.log(`The cluster ${name} is up, and runs will use it until \`drainlab cluster down\`.`);
  console.log(`Kubeconfig: ${kubeconfig}`);
});

add(cluster, "cluster down", async () => {
  await (await import("../commands/cluster.js")).down(await terminalEvents());
  console.log("No drainlab cluster is running.");
});

add(cluster, "cluster load", async (_, [image = ""]) => {
  await (await import("../commands/cluster.js")).load(image, await terminalEvents());
  console.log("The image is on every node.");
});

add(cluster, "cluster exec", async (_, words) => {
  return (await import("../commands/cluster.js")).exec(words);
}).passThroughOptions();

add(program, "doctor", async (options) => {
  const diagnosis = await (await import("../commands/doctor.js")).doctor(options);
  print(diagnosis, options, (await import("./render.js")).renderDiagnosis);
  return diagnosis.ready ? EXIT.expected : EXIT.environment;
});

add(program, "cleanup", async (options) => {
  const cleared = await (await import("../commands/cleanup.js")).cleanup(options, await terminalEvents());
  console.log(cleared.length > 0 ? `Cleared up: ${cleared.join(", ")}.` : "Nothing was left behind.");
});

await runProgram(program);
