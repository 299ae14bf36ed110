import { within } from "../../../model/place.js";
import { isJob } from "../../relations.js";
import { programOf, programWords, scriptOf, type Command } from "../shell.js";
import { eachWorkload, runningContainersOf, type Rule } from "./rule.js";

const PACKAGE_MANAGERS = ["npm", "npx", "yarn", "pnpm"];

/** The words that end a loop or a branch, and the shell's built-in commands. `exec` cannot go before any of them. */
const NOT_A_PROGRAM = ["done", "fi", "esac", "}", "wait", "exit", "eval", "source", ".", ":", "cd", "export", "exec"];

/** In a pipe or in the background a command has a shell of its own, and `exec` replaces only that. */
const isOnItsOwn = (script: Command[], index: number): boolean =>
  !["|", "|&", "&", ")"].includes(script[index]?.next ?? "") && !["|", "|&"].includes(script[index - 1]?.next ?? "");

/** With only redirections, `exec` replaces nothing. */
function replacesShell([first, second, third]: string[]): boolean {
  return first === "exec" && !!second && !/^[<>]/.test(/^\d$/.test(second) ? (third ?? "") : second);
}

/** Why SIGTERM would not reach the server. */
function faultOf(words: string[]): string | undefined {
  const program = programOf(words);
  if (PACKAGE_MANAGERS.includes(program)) return `is started by ${program}`;
  const script = scriptOf(words);
  if (!script || script.some((command) => programWords(command)[0] === "trap")) return undefined;
  const exec = script.findLast((command, index) => replacesShell(programWords(command)) && isOnItsOwn(script, index));
  return exec ? faultOf(programWords(exec).slice(1)) : `runs under ${program} -c, with no exec or trap`;
}

function fixOf(words: string[], hasArgs: boolean): string {
  const script = scriptOf(words);
  if (!script) return `Start the server itself: command: ["node", "server.js"]${hasArgs ? ", and args: null" : ""}`;
  const last = script.at(-1);
  const program = last ? programWords(last) : [];
  const canFollowExec = program[0] && (!NOT_A_PROGRAM.includes(program[0]) || replacesShell(program));
  if (!last || !isOnItsOwn(script, script.length - 1) || !canFollowExec)
    return "End the script with exec and the server's command, outside any pipe, loop or background job.";
  if (faultOf(program[0] === "exec" ? program.slice(1) : program))
    return "In place of the script's last command, start the server itself, as in: exec node server.js";
  return program.length < last.words.length
    ? "Put exec before the program of the script's last command, after the variables that it sets."
    : "Put exec before the script's last command.";
}

export const shellAsPid1: Rule = {
  severity: "warning",
  reason: "SIGTERM goes to PID 1 alone. A shell does not pass it on, and npm exits without waiting for the server.",
  check: eachWorkload((workload) =>
    (isJob(workload) ? [] : runningContainersOf(workload)).flatMap(({ container: { name, command, args }, place }) => {
      const words = [...(command ?? []), ...(args ?? [])];
      const fault = faultOf(words);
      if (!fault) return [];
      const message = `${name ? `Container ${name}` : "Its container"} ${fault}.`;
      return { place: within(place, command ? "command" : "args"), message, fix: fixOf(words, Boolean(args?.length)) };
    }),
  ),
};
