/** What can be seen of a container's or a hook's command, without the image. */
import { basename } from "node:path/posix";
import { parse } from "shell-quote";

const SHELLS = ["sh", "bash", "ash", "dash", "ksh", "zsh"];
const KEYWORDS = ["if", "then", "else", "elif", "while", "until", "for", "do", "case", "{", "!"];
const SECONDS_IN: Record<string, number> = { "": 1, s: 1, m: 60, h: 3600, d: 86_400 };

/** One simple command, and the operator that ends it. */
export interface Command {
  words: string[];
  next: string;
}

export const programOf = (words: string[]): string => basename(words[0] ?? "");

/** The script of `sh -c SCRIPT`. */
export function scriptTextOf(words: string[]): string | undefined {
  if (!SHELLS.includes(programOf(words))) return undefined;
  const flag = words.findIndex((word) => /^-[a-z]+$/.test(word) && word.includes("c"));
  return flag < 0 ? undefined : words.slice(flag + 1).find((word) => word !== "--");
}

/** The commands of `sh -c SCRIPT`. Undefined for any other command, and for a script that cannot be parsed. */
export function scriptOf(words: string[]): Command[] | undefined {
  try {
    return scriptTextOf(words)?.replaceAll("\\\n", " ").split("\n").flatMap(commandsIn);
  } catch {
    return undefined;
  }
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

/** 0 for any command but `sleep`. */
function sleepSeconds(words: string[]): number {
  const [, number = 0, unit = ""] = /^(\d+(?:\.\d+)?|\.\d+)([smhd]?)$/.exec(words[1] ?? "") ?? [];
  return programOf(words) === "sleep" ? Number(number) * (SECONDS_IN[unit] ?? 1) : 0;
}

/** The least time that a command takes: the sum of the foreground sleeps before its first branch. */
export function leastSecondsOf(words: string[]): number {
  const script = scriptOf(words) ?? [{ words, next: ";" }];
  const branch = script.findIndex((command) => command.next === "||" || KEYWORDS.includes(command.words[0] ?? ""));
  const certain = branch < 0 ? script : script.slice(0, branch);
  return certain.filter(({ next }) => next !== "&").reduce((sum, command) => sum + sleepSeconds(command.words), 0);
}
