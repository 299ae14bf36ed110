/** Reduces a command line to the name of its program, which is safe to store and to show. */
import { basename } from "node:path/posix";

const SHELL = /^(ba|a|da|k|z)?sh$/;
const SAFE_NAME = /^[\w@[\].+-]{1,80}$/;
/** A flag, an assignment or a URL, whose last part would pass for the name of a file. */
const NO_FILE = /^-|=|:\/\//;
const TOMCAT = "org.apache.catalina.startup.Bootstrap";
const JAVA_TAKES_VALUE = /^(-cp|-classpath|-p|--(class|module)-path|--add-(opens|exports|modules|reads))$/;
/** For each interpreter, the flags that take no value. */
const INTERPRETERS: [program: RegExp, flag: RegExp][] = [
  [/^python[\d.]*$/, /^-[uBOEIsS]+$/],
  [/^ruby[\d.]*$/, /^-[wS]$/],
  [/^node(js)?$/, /^--enable-source-maps$/],
  [/^dotnet$/, /^exec$/],
];
/** A word that only starts another program, and what goes between the two. */
const STARTER =
  /^(exec|env|tini(-static)?|dumb-init|catatonit|--|-[gsv]+|\w+=.*|bundle|poetry|pipenv|uv|run|npx|ddtrace-run|newrelic-admin|run-program|opentelemetry-instrument|[\w-]*entrypoint(\.sh)?)$/;

function mainOfJava(args: string[]): string | undefined {
  if (args.includes(TOMCAT)) return TOMCAT;
  const at = args.findIndex((word, index) => !word.startsWith("-") && !JAVA_TAKES_VALUE.test(args[index - 1] ?? ""));
  const main = args[at] ?? "";
  const isValue = /^--[\w-]+$/.test(args[at - 1] ?? "");
  return args[at - 1] === "-jar" || (!isValue && /^([a-z]+\.){2,}[A-Z]\w+$/.test(main)) ? main : undefined;
}

/** Any other word could be the value of a flag. */
function scriptOf(program: string, args: string[]): string | undefined {
  if (program === "java") return mainOfJava(args);
  const flag = INTERPRETERS.find(([name]) => name.test(program))?.[1];
  if (!flag) return undefined;
  const at = args.findIndex((word) => !flag.test(word) && !/^--[\w-]+=/.test(word));
  if (args[at] === "-m") return args[at + 1];
  // `ps` splits a value at its spaces, so the word after one may be the rest of it.
  return args[at - 1]?.includes("=") && !/\.([cm]?js|ts|py|rb|dll)$|\/\.?bin\//.test(args[at] ?? "")
    ? undefined
    : args[at];
}

function nameOfFile(word = ""): string | undefined {
  const name = basename(word).replace(/:$/, "");
  return !NO_FILE.test(word) && SAFE_NAME.test(name) ? name : undefined;
}

function operandOfShell(args: string[]): string | undefined {
  const first = args.find((word, index) => !/^-[eux]*o?$/.test(word) && !/^-[eux]*o$/.test(args[index - 1] ?? ""));
  return /^-[a-z]*c[a-z]*$/.test(first ?? "") ? "-c" : nameOfFile(first);
}

/** Such as `nginx`, `sh -c` or `python3 gunicorn`. `words` may be a title that a process gave itself. */
export function programNameOf([first, ...args]: string[]): string {
  const program = nameOfFile(first);
  if (!program) return "?";
  const script = SHELL.test(program) ? operandOfShell(args) : nameOfFile(scriptOf(program, args));
  return script ? `${program} ${script}` : program;
}

/** Leaves out what only starts the program, such as `tini --` or `bundle exec`. */
export function withoutStarters(words: string[]): string[] {
  const start = words.findIndex((word) => !STARTER.test(word.includes("=") ? word : basename(word)));
  return start < 0 ? words : words.slice(start);
}
