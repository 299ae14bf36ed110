/** `npm run nightly`. */
import { Argument, Command } from "commander";
import { InputError } from "../harness/basics/errors.js";
import { examples, runProgram } from "../harness/cli/program.js";
import { interruptibly } from "../harness/cli/script-context.js";
import { RETRY } from "../harness/options/groups.js";
import { text, toggle } from "../harness/options/option.js";
import { addOptions } from "../harness/options/parser.js";
import { readOptions } from "../harness/options/read.js";
import { runNight } from "./night.js";
import { PARTS, SLOW_CLUSTER } from "./parts.js";
import { interruptedNight, newNight } from "./stored.js";

const OUT = "reports/nightly";
const OPTIONS = {
  ...RETRY,
  out: text("<dir>", "where the nights and the last green runs are kept", { default: OUT }),
  kubernetes: text("<version>", "the Kubernetes version of the cluster that the parts share"),
  accept: toggle("take what has got worse as the new normal, if it still ends as expected"),
  resume: toggle("go on with the newest night from the step that it had reached, with its own parts and flags"),
};

await runProgram(
  addOptions(new Command("npm run nightly --"), OPTIONS)
    .description("run everything that is too long for npm test, and compare each run with its last green one")
    .exitOverride()
    .addArgument(new Argument("[part...]", "(default: all)").choices([...Object.keys(PARTS), SLOW_CLUSTER]))
    .addHelpText("after", examples("npm run nightly -- matrix claims --kubernetes 1.33.7 --out reports/1.33"))
    .action(async (wanted: string[], given: object) => {
      const { out = OUT, resume, ...flags } = readOptions(OPTIONS, given);
      if (resume && (wanted.length > 0 || flags.kubernetes !== undefined || flags.accept))
        throw new InputError(["--resume: a night keeps the parts and flags that it began with, so give only --out"]);
      const night = resume ? await interruptedNight(out) : newNight(out, wanted, flags);
      process.exitCode = await interruptibly((context) => runNight(night, context));
    }),
);
