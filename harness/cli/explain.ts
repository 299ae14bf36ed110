import { InputError } from "../errors.js";
import { parseTime, timeNotes } from "../explain/dump/dump-time.js";
import { readDump } from "../explain/dump/dump.js";
import { explainPod } from "../explain/explain.js";
import { namespaceOf, timeText } from "../explain/objects.js";
import { isInScope, needsAnswer, type Scope } from "../explain/scope.js";
import { Problems } from "../input/problems.js";
import type { ExplainResult } from "../model/explanation.js";
import { renderExplain } from "../report/explain.js";
import { renderJson } from "../report/json.js";
import { mismatch, printable, show, suggest } from "../text/wording.js";
import { terminalStyle } from "./terminal-style.js";

export interface ExplainFlags {
  namespace?: string;
  allNamespaces?: boolean;
  context?: string;
  filename?: string[];
  at?: string;
  save?: string;
  json?: boolean;
}

const NAME = /^[a-z0-9][a-z0-9.-]*$/;

async function explainDump(sources: string[], scope: Scope, givenMs: number | undefined): Promise<ExplainResult> {
  const problems = new Problems();
  const { pods, newestMs } = await readDump(sources, problems);
  problems.throwIfAny();

  const { name, namespace } = scope;
  const near = pods.filter(({ pod }) => isInScope(pod, { namespace }));
  if (namespace !== undefined && near.length === 0 && pods.length > 0) {
    const hint = suggest(namespace, [...new Set(pods.map(({ pod }) => namespaceOf(pod)))]);
    throw new InputError([printable(`The dump has no pod in the namespace ${show(namespace)}${hint}`)]);
  }
  const examined = near.filter(({ pod }) => isInScope(pod, scope));
  if (name !== undefined && examined.length === 0) {
    const names = near.map(({ pod }) => pod.metadata?.name ?? "");
    throw new InputError([printable(`The dump has no pod ${show(name)}${suggest(name, names)}`)]);
  }

  const atMs = givenMs ?? Date.now();
  const answers = examined.filter(({ pod }) => needsAnswer(pod, scope)).map((it) => explainPod(it, { atMs }));
  return {
    at: timeText(atMs),
    clock: givenMs === undefined ? "this-machine" : "given",
    examined: examined.length,
    pods: answers,
    notes: answers.some(({ waitingOn }) => waitingOn !== "nothing")
      ? timeNotes(newestMs, atMs, givenMs !== undefined)
      : [],
  };
}

export async function explain(pod: string | undefined, flags: ExplainFlags): Promise<void> {
  const { namespace, filename, at, save } = flags;
  const name = pod?.replace(/^(pods?|po)\//i, "");
  const atMs = at === undefined ? undefined : parseTime(at);
  const problems = new Problems();
  if (name !== undefined && !NAME.test(name))
    problems.about("POD", `${mismatch("NAME or pod/NAME", pod)}; a namespace goes after -n, and a file after -f`);
  if (namespace !== undefined && !NAME.test(namespace)) problems.about("--namespace", mismatch("a name", namespace));
  if (at !== undefined && atMs === undefined)
    problems.about(
      "--at",
      mismatch("a time with its zone, such as 2025-03-01T12:00:00Z or 2025-03-01T13:00+01:00", at),
    );
  if (at !== undefined && !filename)
    problems.about("--at", "is for a dump, given with -f; a cluster is judged as it is");
  if (save === "") problems.about("--save", mismatch("a folder", save));
  problems.throwIfAny();

  // A dump must not wait for the Kubernetes client to load.
  const result = filename
    ? await explainDump(filename, { name, namespace }, atMs)
    : await (await import("./explain-live.js")).explainLive(name, flags);
  process.stdout.write(flags.json ? renderJson(result) : renderExplain(result, terminalStyle()));
}
