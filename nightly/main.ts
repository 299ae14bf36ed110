/** `npm run nightly`. */
import { Argument, Command } from "commander";
import { examples, runProgram } from "../harness/cli/program.js";
import { interruptibly } from "../harness/cli/script-context.js";
import { RETRY } from "../harness/options/groups.js";
import { text, toggle } from "../harness/options/option.js";
import { addOptions } from "../harness/options/parser.js";
import { readOptions } from "../harness/options/read.js";
import { runNight } from "./night.js";
import { RUNS, TESTS } from "./parts.js";

const PARTS = [...Object.keys(RUNS), ...TESTS];
const OUT = "reports/nightly";
const OPTIONS = {
  ...RETRY,
  out: text("<dir>", "where the nights and the last green runs are kept", { default: OUT }),
  kubernetes: text("<version>", "the Kubernetes version of the cluster that the parts share"),
  accept: toggle("take what has got worse as the new normal, if it still ends as expected"),
};

await runProgram(
  addOptions(new Command("npm run nightly --"), OPTIONS)
    .description("run everything that is too long for npm test, and compare each run with its last green one")
    .exitOverride()
    .addArgument(new Argument("[part...]", "(default: all)").choices(PARTS))
    .addHelpText("after", examples("npm run nightly -- matrix claims --kubernetes 1.33.7 --out reports/1.33"))
    .action(async (wanted: string[], given: object) => {
      const flags = { out: OUT, ...readOptions(OPTIONS, given) };
      const names = PARTS.filter((name) => wanted.length === 0 || wanted.includes(name));
      process.exitCode = await interruptibly((context) => runNight(names, flags, context));
    }),
);
