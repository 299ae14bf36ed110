import { isJob } from "../../manifests/relations.js";
import { within } from "../../scenario/place.js";
import { bare, programOf, scriptOf } from "../shell.js";
import { containersOf, eachWorkload, type Hit, type Rule } from "./rule.js";

const PACKAGE_MANAGERS = ["npm", "npx", "yarn", "pnpm"];

function faultOf(words: string[]): Pick<Hit, "message" | "fix"> | undefined {
  const program = programOf(words);
  if (PACKAGE_MANAGERS.includes(program)) {
    return { message: `is started by ${program}`, fix: 'Start the server itself: command: ["node", "server.js"]' };
  }
  const commands = scriptOf(words)?.map(bare);
  if (!commands || commands.some(([first]) => first === "trap")) return undefined;
  // With only redirections, `exec` replaces nothing.
  const replacement = commands.findLast(
    ([first, second, third]) =>
      first === "exec" && second && !/^[<>]/.test(/^\d$/.test(second) ? (third ?? "") : second),
  );
  if (replacement) return faultOf(replacement.slice(1));
  return {
    message: `runs under ${program} -c, with no exec or trap`,
    fix: "Put exec before the script's last command.",
  };
}

export const shellAsPid1: Rule = {
  severity: "warning",
  reason: "SIGTERM goes to PID 1 alone. A shell does not pass it on, and npm exits without waiting for the server.",
  check: eachWorkload((workload) =>
    (isJob(workload) ? [] : containersOf(workload)).flatMap(({ container: { name, command, args }, place }) => {
      const fault = faultOf([...(command ?? []), ...(args ?? [])]);
      if (!fault) return [];
      const message = `Container ${name ?? "?"} ${fault.message}.`;
      return { place: within(place, command ? "command" : "args"), message, fix: fault.fix };
    }),
  ),
};
