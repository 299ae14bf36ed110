/** Reduces a command line to the name of its program, which is safe to store and to show. */
import { basename } from "node:path/posix";

const SHELL = /^(ba|a|da|k|z)?sh$/;
const SAFE_NAME = /^[\w@[\].+-]{1,80}$/;
/** A word that only starts another program, and what goes between the two. */
const STARTER =
  /^(exec|env|tini(-static)?|dumb-init|catatonit|--|-[gsv]+|\w+=.*|bundle|poetry|pipenv|uv|run|npx|ddtrace-run|newrelic-admin|run-program|opentelemetry-instrument|[\w-]*entrypoint(\.sh)?)$/;

const after = (flag: string, args: string[]): string | undefined =>
  args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined;

/** Any other word could be the value of a flag. */
function scriptOf(program: string, args: string[]): string | undefined {
  if (program === "java") return after("-jar", args) ?? args.find((word) => /^([a-z]+\.){2,}[A-Z]\w+$/.test(word));
  const first = args.find((word) => !/^(-[uBOEIsS]+|--[\w-]+=.*)$/.test(word));
  if (SHELL.test(program)) return first && /^-[a-z]*c[a-z]*$/.test(first) ? "-c" : first;
  if (!/^(python[\d.]*|ruby[\d.]*|node(js)?|dotnet)$/.test(program)) return undefined;
  return first === "-m" ? after("-m", args) : first?.startsWith("-") ? undefined : first;
}

/** Such as `nginx`, `sh -c` or `python3 gunicorn`. `words` may be a title that a process gave itself. */
export function programNameOf([first = "", ...args]: string[]): string {
  const program = basename(first).replace(/:$/, "");
  if (!SAFE_NAME.test(program)) return "?";
  const script = basename(scriptOf(program, args) ?? "");
  return SAFE_NAME.test(script) ? `${program} ${script}` : program;
}

/** Leaves out what only starts the program, such as `tini --` or `bundle exec`. */
export function withoutStarters(words: string[]): string[] {
  const start = words.findIndex((word) => !STARTER.test(word.includes("=") ? word : basename(word)));
  return start < 0 ? words : words.slice(start);
}
