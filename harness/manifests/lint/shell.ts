/** What can be seen of a container's or a hook's command, without the image. */
import { basename } from "node:path/posix";
import { parse } from "shell-quote";
import { programNameOf, withoutStarters } from "../../servers/program-name.js";

const SHELLS = ["sh", "bash", "ash", "dash", "ksh", "zsh"];
const KEYWORDS = ["function", "if", "then", "else", "elif", "while", "until", "for", "do", "case", "{", "!"];
const NEVER_A_SERVER = ["echo", "printf", "true", "false", "sleep", "tail", "cat", "touch", "rm", "mv", "cp", "kill"];
/** The words that end a loop or a branch, and the shell's built-in commands. `exec` cannot go before any of them. */
const NOT_A_PROGRAM = ["done", "fi", "esac", "}", "wait", "exit", "eval", "source", ".", ":", "cd", "export", "exec"];
const STAYS_IN_FOREGROUND = /(^| )(gunicorn|uvicorn|puma)$|-foreground$/;
const ASKS_FOR_FOREGROUND = /^(daemon off;|-DFOREGROUND)$/;
const RETURNS_AT_ONCE = /^(-[dDV]|--(daemon|check-config|print-config|version))$/;
const SECONDS_IN: Record<string, number> = { "": 1, s: 1, m: 60, h: 3600, d: 86_400 };

export const END_WITH_SERVER =
  "End the script with exec and the server's command, in the foreground and with nothing after it.";

/** One simple command, and the operator that ends it. */
export interface Command {
  words: string[];
  next: string;
}

export const programOf = (words: string[]): string => basename(words[0] ?? "");

export const isShell = (words: string[]): boolean => SHELLS.includes(programOf(words));

export const isKeyword = (word = ""): boolean => KEYWORDS.includes(word);

/** What follows a shell's options: a script if one of them is `-c`, or else a file. Undefined for another program. */
export function operandsOf(words: string[]): { hasScript: boolean; operands: string[] } | undefined {
  if (!isShell(words)) return undefined;
  const isOption = (word: string, index: number): boolean =>
    /^(--[a-z-]*|[-+][a-zA-Z]+)$/.test(word) || /^[-+][a-z]*o$/i.test(words[index - 1] ?? "");
  const first = words.findIndex((word, index) => index > 0 && !isOption(word, index));
  const options = words.slice(1, first < 0 ? undefined : first);
  const hasScript = options.some((word) => /^-[a-z]+$/.test(word) && word.includes("c"));
  return { hasScript, operands: words.slice(options.length + 1) };
}

/** The script of `sh -c SCRIPT`. */
export function scriptTextOf(words: string[]): string | undefined {
  const shell = operandsOf(words);
  return shell?.hasScript ? shell.operands[0] : undefined;
}

/** Undefined for a script that cannot be parsed. */
export function commandsOf(script: string): Command[] | undefined {
  try {
    return script.replaceAll("\\\n", " ").split("\n").flatMap(commandsIn);
  } catch {
    return undefined;
  }
}

/** The commands of `sh -c SCRIPT`. Undefined for any other command. */
export function scriptOf(words: string[]): Command[] | undefined {
  const text = scriptTextOf(words);
  return text === undefined ? undefined : commandsOf(text);
}

function commandsIn(line: string): Command[] {
  const commands: Command[] = [];
  let words: string[] = [];
  for (const token of [...parse(line, (name) => `$${name}`), { op: ";" }]) {
    if (typeof token === "string") words.push(token);
    else if ("pattern" in token) words.push(token.pattern);
    else if ("op" in token && /^[<>]/.test(token.op)) words.push(token.op);
    else if ("op" in token) {
      if (words.length > 0) commands.push({ words, next: token.op });
      words = [];
    }
  }
  return commands;
}

/** A command's words without the keywords and assignments before its program. */
export function programWords({ words }: Command): string[] {
  const start = words.findIndex((word) => !KEYWORDS.includes(word) && !/^\w+=/.test(word));
  return start < 0 ? [] : words.slice(start);
}

/** In a pipe or in the background a command has a shell of its own, and `exec` replaces only that. */
export const isOnItsOwn = (script: Command[], index: number): boolean =>
  !["|", "|&", "&", ")"].includes(script[index]?.next ?? "") && !["|", "|&"].includes(script[index - 1]?.next ?? "");

/** With only redirections, `exec` replaces nothing. */
export function replacesShell([first, second, third]: string[]): boolean {
  return first === "exec" && !!second && !/^[<>]/.test(/^\d$/.test(second) ? (third ?? "") : second);
}

/** The commands before the last that the shell waits for. */
export const awaitedIn = (script: Command[]): Command[] =>
  script.slice(0, -1).filter((_, index) => isOnItsOwn(script, index));

/** The name that the command's process would have. */
export const processNameOf = (command: Command): string => programNameOf(withoutStarters(programWords(command)));

function servesUntilStopped(command: Command): boolean {
  const has = (flag: RegExp): boolean => command.words.some((word) => flag.test(word));
  return (STAYS_IN_FOREGROUND.test(processNameOf(command)) || has(ASKS_FOR_FOREGROUND)) && !has(RETURNS_AT_ONCE);
}

/**
 * How a script ends. `exec` belongs before its last command only if that is a "program", which may be the server.
 * After "tidying" or idling, the server must be an earlier command.
 */
export function endingOf(script: Command[]): "program" | "tidying" | "other" {
  const last = script.at(-1);
  if (last?.next !== ";" || !isOnItsOwn(script, script.length - 1)) return "other";
  const words = programWords(last);
  if (!words[0] || (NOT_A_PROGRAM.includes(words[0]) && !replacesShell(words))) return "other";
  if (script.length > 1 && NEVER_A_SERVER.includes(programOf(words))) return "tidying";
  return !servesUntilStopped(last) && awaitedIn(script).some(servesUntilStopped) ? "tidying" : "program";
}

/** The seconds in one argument of `sleep`. */
export function sleepSecondsIn(word: string): number | undefined {
  const [, number, unit = ""] = /^(\d{1,9}(?:\.\d+)?|\.\d+)([smhd]?)$/.exec(word) ?? [];
  return number === undefined ? undefined : Number(number) * (SECONDS_IN[unit] ?? 1);
}

/** The seconds of a whole command that only waits, which may be Infinity. Undefined for any other. */
export function sleepSecondsOf(words: string[]): number | undefined {
  const [program, args] = [programOf(words), words.slice(1).filter((word) => word !== "--")];
  if (program === "tail" && /^-[fF] \/dev\/null$/.test(args.join(" "))) return Infinity;
  if (program !== "sleep") return undefined;
  const times = args.map((word) => (/^inf(inity)?$/i.test(word) ? Infinity : sleepSecondsIn(word)));
  // `sleep` adds its arguments up. In `sleep 5 2>&1`, the 2 is none of them.
  const redirection = args.findIndex((word) => /^[<>]/.test(word));
  const own = redirection < 0 ? times : times.slice(0, 1);
  return own[0] === undefined ? undefined : own.reduce((sum: number, time) => sum + (time ?? 0), 0);
}

/** The least time that a command takes, from its words alone: the sum of the foreground sleeps before its first branch. */
export function leastSecondsOf(words: string[]): number {
  const script = scriptOf(words) ?? [{ words, next: ";" }];
  const branch = script.findIndex((command) => command.next === "||" || isKeyword(command.words[0]));
  const certain = branch < 0 ? script : script.slice(0, branch);
  const sleeps = certain.filter((command) => command.next !== "&" && programOf(command.words) === "sleep");
  return sleeps.reduce((sum, command) => sum + (sleepSecondsIn(command.words[1] ?? "") ?? 0), 0);
}
