/** How the command line shows a command's events and its result. */
import { openSync } from "node:fs";
import { createInterface } from "node:readline/promises";
import { ReadStream } from "node:tty";
import type { Events } from "../commands/events.js";
import { renderJson } from "../report/json.js";
import { sharingFor } from "./sharing.js";

type Render<T> = (result: T, style: { color: boolean }) => string;

export function print<T extends object>(result: T, { json }: { json?: boolean }, render: Render<T>): void {
  const color = process.stdout.isTTY && process.stdout.hasColors();
  process.stdout.write(json ? renderJson(result) : render(result, { color }));
}

async function confirm(question: string, signal: AbortSignal): Promise<boolean> {
  // The answer is read from the terminal itself, since the manifests may have come by stdin.
  const input = new ReadStream(openSync("/dev/tty", "r"));
  const prompt = createInterface({ input, output: process.stderr, terminal: false });
  try {
    const ended = new Promise<string>((resolve) => prompt.once("close", () => resolve("")));
    const answer = await Promise.race([prompt.question(`${question} [y/N] `, { signal }), ended]);
    return /^y(es)?$/i.test(answer.trim());
  } finally {
    prompt.close();
    input.destroy();
  }
}

/** Progress and questions go to stderr. */
export async function terminalEvents({ verbose }: { verbose?: boolean } = {}): Promise<Events> {
  const progress = (await import("./progress-display.js")).createProgress(process.stderr, { verbose });
  return { ...progress, ...sharingFor({}, progress), confirm: process.stderr.isTTY ? confirm : undefined };
}

/** Also prints the verdicts of a run. */
export async function runEvents(options: { json?: boolean; verbose?: boolean }): Promise<Events> {
  const { renderTerminal } = await import("../report/terminal.js");
  const { renderSince } = await import("../report/comparison.js");
  return {
    ...(await terminalEvents(options)),
    judged(result, folder) {
      // With no cluster there are no counts, and a table would only bury the reason.
      if (options.json || result.cluster)
        print(result, options, (_, style) => renderTerminal(result, { ...style, verbose: options.verbose, folder }));
    },
    compared(comparison) {
      // With --json, stdout holds one value, which is the result.
      if (options.json) process.stderr.write(renderSince(comparison, { color: false }));
      else print(comparison, options, renderSince);
    },
  };
}
