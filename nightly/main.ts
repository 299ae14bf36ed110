/** `npm run nightly`. */
import { Argument, Command } from "commander";
import { interruptibly } from "../harness/cli/interruptibly.js";
import { examples, retry } from "../harness/cli/options.js";
import { runProgram } from "../harness/cli/program.js";
import { runNight, type NightFlags } from "./night.js";
import { RUNS, TESTS } from "./parts.js";

const PARTS = [...Object.keys(RUNS), ...TESTS];

await runProgram(
  retry(new Command("npm run nightly --"))
    .description("run everything that is too long for npm test, and compare each run with its last green one")
    .exitOverride()
    .addArgument(new Argument("[part...]", "(default: all)").choices(PARTS))
    .option("--out <dir>", "where the nights and the last green runs are kept", "reports/nightly")
    .option("--kubernetes <version>", "of the cluster that the parts share")
    .option("--accept", "take what has got worse as the new normal, if it still ends as expected")
    .addHelpText("after", examples("npm run nightly -- matrix claims --kubernetes 1.33.7 --out reports/1.33"))
    .action(async (wanted: string[], flags: NightFlags) => {
      const names = PARTS.filter((name) => wanted.length === 0 || wanted.includes(name));
      process.exitCode = await interruptibly((context) => runNight(names, flags, context));
    }),
);
