/** `npm run bench [-- NAME...]`. Each benchmark measures drainlab and what it is held against, one after the other. */
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { Argument, Command } from "commander";
import { shareCluster } from "../../harness/api/cluster.js";
import { EXIT } from "../../harness/basics/errors.js";
import { runProgram } from "../../harness/cli/program.js";
import { interruptibly } from "../../harness/cli/script-context.js";
import { renderJson } from "../../harness/report/json.js";
import { defaultFolder, writeReport } from "../../harness/report/write.js";
import { caught } from "./caught.js";
import { cpu } from "./cpu.js";
import { matrix } from "./matrix.js";
import { memory } from "./memory.js";
import type { Benchmark, Ratio } from "./ratio.js";
import { release } from "./release.js";
import { services } from "./services.js";
import { streams } from "./streams.js";
import { trial } from "./trial.js";

const WITHOUT_SHARED_CLUSTER: Record<string, Benchmark> = { cpu, streams, release };
const BENCHMARKS: Record<string, Benchmark> = { ...WITHOUT_SHARED_CLUSTER, trial, caught, memory, matrix, services };

const lineOf = ({ what, ours, theirs, ratio, goal, isMet }: Ratio): string =>
  `${what}: ${ours}, against ${theirs}. Ratio ${ratio.toFixed(2)}; the goal of ${goal} is ${isMet ? "met" : "NOT met"}.`;

async function measure(names: string[]): Promise<void> {
  const out = defaultFolder("bench");
  const ratios: Ratio[] = [];
  await interruptibly(async (context) => {
    let deleteCluster: (() => Promise<void>) | undefined;
    try {
      for (const [name, benchmark] of Object.entries(BENCHMARKS)) {
        if (names.length > 0 && !names.includes(name)) continue;
        if (!(name in WITHOUT_SHARED_CLUSTER)) deleteCluster ??= await shareCluster({ signal: context.signal });
        context.note(`Measuring ${name}`);
        await mkdir(join(out, name), { recursive: true });
        const measured = await benchmark(join(out, name), context);
        ratios.push(...measured);
        console.log(measured.map(lineOf).join("\n"));
        await writeReport(out, "ratios.json", renderJson(ratios));
      }
    } finally {
      await deleteCluster?.();
    }
    context.note(`Written to ${out}`);
  });
  process.exitCode = ratios.every(({ isMet }) => isMet) ? EXIT.expected : EXIT.unexpected;
}

await runProgram(
  new Command("npm run bench --")
    .exitOverride()
    .addArgument(new Argument("[name...]", "(default: all)").choices(Object.keys(BENCHMARKS)))
    .action(measure),
);
