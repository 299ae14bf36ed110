/** Changes to the words that start a container. A script is changed only if it then parses as intended. */
import { isDeepStrictEqual } from "node:util";
import { quote } from "shell-quote";
import {
  awaitedIn,
  commandsOf,
  endingOf,
  operandsOf,
  processNameOf,
  programWords,
  type Command,
} from "./lint/shell.js";

// Each try parses the whole script.
const MOST_TRIES = 300;

interface Script {
  /** Its place among the words. */
  index: number;
  text: string;
  commands: Command[];
  last: Command;
}

/** The script of `sh -c SCRIPT`, if it ends with a program that may be the server, in the foreground and in no pipe. */
function plainScriptOf(words: string[]): Script | undefined {
  const { hasScript, operands = [] } = operandsOf(words) ?? {};
  const [text = ""] = operands;
  const commands = (hasScript && commandsOf(text)) || [];
  if (endingOf(commands) !== "program") return undefined;
  return { index: words.length - operands.length, text, commands, last: commands.at(-1) as Command };
}

const endsAs = (text: string, words: string[], { commands, last }: Script): boolean =>
  isDeepStrictEqual(commandsOf(text), commands.with(-1, { ...last, words }));

/** With `exec` before the program of the script's last command. Undefined if there is no such place. */
export function withExec(words: string[]): string[] | undefined {
  const script = plainScriptOf(words);
  if (!script) return undefined;
  const { index, text, last } = script;
  const program = programWords(last);
  if (program[0] === "exec") return words;
  const wanted = last.words.toSpliced(-program.length, 0, "exec");
  const starts = [...text.matchAll(/(?<=^|[\s;&|])[^\s;&|]/g)].map((it) => it.index).slice(-MOST_TRIES);
  const execAt = (at: number): string => `${text.slice(0, at)}exec ${text.slice(at)}`;
  const start = starts.findLast((at) => endsAs(execAt(at), wanted, script));
  return start === undefined ? undefined : words.with(index, execAt(start));
}

/** Whether the container's processes show that its server is an earlier command of the script, and not the last. */
export function servesBeforeLast(words: string[], programs: string[]): boolean {
  const script = plainScriptOf(words);
  if (!script) return false;
  // An interpreter puts its own name before that of a script.
  const runs = (command: Command): boolean => programs.some((it) => ` ${it}`.endsWith(` ${processNameOf(command)}`));
  return !runs(script.last) && awaitedIn(script.commands).some((it) => processNameOf(it) !== "?" && runs(it));
}

const holds = (words: string[], part: string[]): boolean =>
  words.some((_, at) => part.every((word, offset) => words[at + offset] === word));

/** With more arguments for the program, which under `sh -c` is the script's last. Undefined if they cannot get there. */
export function withArgs(words: string[], args: string[]): string[] | undefined {
  if (!operandsOf(words)?.hasScript) return holds(words, args) ? words : [...words, ...args];
  const script = plainScriptOf(words);
  if (!script) return undefined;
  if (holds(script.last.words, args)) return words;
  const text = `${script.text.trimEnd()} ${args.map((it) => (/^[\w=./:,-]+$/.test(it) ? it : quote([it]))).join(" ")}`;
  return endsAs(text, [...script.last.words, ...args], script) ? words.with(script.index, text) : undefined;
}

/** Of `command` and `args`, those that the new words change. Added words go to `args`, unless there is none. */
export function changedLists(
  before: string[],
  argsFrom: number,
  after: string[],
): { command?: string[]; args?: string[] } {
  const at = argsFrom < before.length ? argsFrom : after.length;
  const [command, args] = [after.slice(0, at), after.slice(at)];
  return {
    ...(!isDeepStrictEqual(command, before.slice(0, argsFrom)) && { command }),
    ...(!isDeepStrictEqual(args, before.slice(argsFrom)) && { args }),
  };
}
