/** The process that runs one command for the API. It gets one `Request`, and answers with `Message`s. */
import { getOneMessage, sendMessage } from "execa";
import { failureOf, type Failure } from "../commands/process/failure.js";
import { progressLines } from "../commands/process/progress-lines.js";
import type { RunOrPlan } from "../commands/trials/deploy.js";
import type { OptionsOf } from "../options/commands.js";

export type Request =
  | { command: "run"; sources: string[]; options: OptionsOf<"run"> }
  | { command: "verify"; options: OptionsOf<"verify"> }
  | { command: "cluster up"; options: OptionsOf<"cluster up"> }
  | { command: "cluster down" };

export type Message =
  { type: "progress"; text: string } | { type: "done"; run?: RunOrPlan } | { type: "failed"; failure: Failure };

async function send(message: Message): Promise<void> {
  try {
    await sendMessage(message);
  } catch {
    // The caller has gone, and the command must still clean up.
  }
}

async function answer(request: Request): Promise<RunOrPlan | undefined> {
  const events = progressLines((text) => void send({ type: "progress", text }));
  if (request.command === "run")
    return (await import("../commands/run.js")).run(request.sources, request.options, events);
  if (request.command === "verify") return (await import("../commands/verify.js")).verify(request.options, events);
  const { up, down } = await import("../commands/cluster.js");
  await (request.command === "cluster up" ? up(request.options, events) : down(events));
}

const fail = (error: unknown): Promise<void> => send({ type: "failed", failure: failureOf(error) });

process.on("uncaughtException", (error) => void fail(error).then(() => process.exit(1)));
// A write past `ulimit -f` must fail. Without this listener, libraries' exit hooks let its signal kill the process.
process.on("SIGXFSZ", () => undefined);
await answer((await getOneMessage()) as Request).then((run) => send({ type: "done", run }), fail);
