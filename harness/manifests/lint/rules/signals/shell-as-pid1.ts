import { within } from "../../../../model/place.js";
import type { Inventory } from "../../../read/inventory.js";
import { isJob } from "../../../relations.js";
import { mountedScriptOf } from "../../containers/config.js";
import { hasBusybox } from "../../containers/images.js";
import { runningContainersOf, startOf, subjectOf, type Running } from "../../containers/running.js";
import {
  commandsOf,
  END_WITH_SERVER,
  endingOf,
  isKeyword,
  isOnItsOwn,
  programOf,
  programWords,
  replacesShell,
  scriptOf,
  type Command,
} from "../../shell.js";
import { eachWorkload, type Rule } from "../rule.js";

const PACKAGE_MANAGERS = ["npm", "npx", "yarn", "pnpm"];

interface Fault {
  says: string;
  /** Whether it depends on the shell's version. */
  isDoubtful?: boolean;
  /** The key of the ConfigMap that holds the script at fault. */
  file?: string;
}

/** Whether the shell could run the script's last command in its own place. */
function endsPlainly(script: Command[]): boolean {
  const words = script.at(-1)?.words ?? [];
  return endingOf(script) === "program" && !isKeyword(words[0]) && !words.some((it) => /^[<>]/.test(it));
}

/** Why SIGTERM would not reach the server. A script in a file is read once at most, since it may run itself. */
function faultOf(words: string[], running: Running, inventory?: Inventory): Fault | undefined {
  const program = programOf(words);
  if (PACKAGE_MANAGERS.includes(program)) return { says: `is started by ${program}` };
  const mounted = inventory && mountedScriptOf(words, running, inventory);
  const script = mounted ? commandsOf(mounted.text) : scriptOf(words);
  // A file that the script reads may have the exec or the trap.
  const unseen = mounted ? ["trap", "source", ".", "eval"] : ["trap"];
  if (!script || script.some((command) => unseen.includes(programWords(command)[0] ?? ""))) return undefined;
  const exec = script.findLast((command, index) => replacesShell(programWords(command)) && isOnItsOwn(script, index));
  if (mounted) {
    const fault = exec
      ? faultOf(programWords(exec).slice(1), running)
      : { says: `runs ${mounted.key}, which has no exec or trap` };
    return fault && { ...fault, file: mounted.key };
  }
  if (exec) return faultOf(programWords(exec).slice(1), running, inventory);

  // These shells run a lone command in their own place, and their newer versions the last of several. Debian's sh does not.
  const mayExec = !["sh", "dash"].includes(program) || (program === "sh" && hasBusybox(running.container.image));
  const isSpared = mayExec && endsPlainly(script);
  if (isSpared && script.length === 1) return faultOf(programWords(script[0] as Command), running, inventory);
  const says = `runs under ${program} -c, with no exec or trap`;
  const only = script.length === 1 && endsPlainly(script) ? programWords(script[0] as Command) : [];
  const startsWell = inventory && mountedScriptOf(only, running, inventory) && !faultOf(only, running, inventory);
  if (startsWell && program === "sh")
    return {
      says: "has sh -c start its script. If the image's sh is Debian's, that shell stays PID 1",
      isDoubtful: true,
    };
  return isSpared
    ? { says: `${says}. Only some versions of that shell exec the last command themselves`, isDoubtful: true }
    : { says };
}

function fixOf(running: Running): string {
  const [words, hasArgs] = [startOf(running.container), Boolean(running.container.args?.length)];
  const script = scriptOf(words);
  if (!script) return `Start the server itself: command: ["node", "server.js"]${hasArgs ? ", and args: null" : ""}`;
  const ending = endingOf(script);
  if (ending === "other")
    return "End the script with exec and the server's command, outside any pipe, loop or background job.";
  if (ending === "tidying") return END_WITH_SERVER;
  const last = script.at(-1) as Command;
  const program = programWords(last);
  if (faultOf(program[0] === "exec" ? program.slice(1) : program, running))
    return "In place of the script's last command, start the server itself, as in: exec node server.js";
  return program.length < last.words.length
    ? "Put exec before the program of the script's last command, after the variables that it sets."
    : "Put exec before the script's last command.";
}

export const shellAsPid1: Rule = {
  severity: "warning",
  reason: "SIGTERM goes to PID 1 alone. A shell does not pass it on, and npm exits without waiting for the server.",
  shownBy: "claims/shell-swallows-signal",
  check: eachWorkload((workload, inventory) =>
    (isJob(workload) ? [] : runningContainersOf(workload)).flatMap((running) => {
      const { container, place } = running;
      const fault = faultOf(startOf(container), running, inventory);
      if (!fault) return [];
      return {
        place: within(place, container.command ? "command" : "args"),
        severity: fault.isDoubtful ? "info" : "warning",
        message: `${subjectOf(container)} ${fault.says}.`,
        fix: fault.file
          ? `End ${fault.file} with exec and the server's own command, as in: exec node server.js`
          : fixOf(running),
      };
    }),
  ),
};
