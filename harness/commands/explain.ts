import { InputError } from "../basics/errors.js";
import { timeNotes, timeOfFlag } from "../explain/dump/dump-time.js";
import { readDump } from "../explain/dump/dump.js";
import { explainPod } from "../explain/explain.js";
import { namespaceOf, timeText } from "../explain/objects.js";
import { isInScope, needsAnswer, type Scope } from "../explain/scope.js";
import { Problems } from "../input/problems.js";
import type { ExplainResult } from "../model/explanation.js";
import type { OptionsOf } from "../options/commands.js";
import { mismatch, printable, show, suggest } from "../text/wording.js";
import type { Events } from "./events.js";

const NAME = /^[a-z0-9][a-z0-9.-]*$/;

async function explainDump(sources: string[], scope: Scope, givenMs: number | undefined): Promise<ExplainResult> {
  const atMs = givenMs ?? Date.now();
  const { pods, newestMs } = await readDump(sources, atMs);

  const { name, namespace } = scope;
  const inNamespace = pods.filter(({ pod }) => isInScope(pod, { namespace }));
  if (namespace !== undefined && inNamespace.length === 0 && pods.length > 0) {
    const hint = suggest(namespace, [...new Set(pods.map(({ pod }) => namespaceOf(pod)))]);
    throw new InputError([printable(`The dump has no pod in the namespace ${show(namespace)}${hint}`)]);
  }
  const examined = inNamespace.filter(({ pod }) => isInScope(pod, scope));
  if (name !== undefined && examined.length === 0) {
    const names = inNamespace.map(({ pod }) => pod.metadata?.name ?? "");
    throw new InputError([printable(`The dump has no pod ${show(name)}${suggest(name, names)}`)]);
  }

  const asked = examined.filter((it) => needsAnswer(it, scope));
  const answers = asked.map((it) => explainPod(it, { atMs }));
  const isAllText = examined.length > 0 && examined.every(({ described }) => described);
  const needsTime = answers.some(({ waitingOn }, index) => waitingOn !== "nothing" && !asked[index]?.described);
  return {
    at: timeText(atMs),
    clock: isAllText ? "kubectl-describe" : givenMs === undefined ? "this-machine" : "given",
    examined: examined.length,
    pods: answers,
    notes: needsTime ? timeNotes(newestMs, atMs, givenMs !== undefined) : [],
  };
}

export async function explain(
  pod: string | undefined,
  options: OptionsOf<"explain">,
  events: Events,
): Promise<ExplainResult> {
  const { namespace, filename, at, save } = options;
  const name = pod?.replace(/^(pods?|po)\//i, "");
  const problems = new Problems();
  if (name !== undefined && !NAME.test(name))
    problems.about("POD", `${mismatch("NAME or pod/NAME", pod)}; a namespace goes after -n, and a file after -f`);
  if (namespace !== undefined && !NAME.test(namespace)) problems.about("--namespace", mismatch("a name", namespace));
  const atMs = timeOfFlag("--at", at, problems);
  if (at !== undefined && !filename)
    problems.about("--at", "is for a dump, given with -f; a cluster is judged as it is");
  if (save === "") problems.about("--save", mismatch("a folder", save));
  problems.throwIfAny();

  if (filename) return explainDump(filename, { name, namespace }, atMs);
  // It is imported here, so that a dump does not wait for the Kubernetes client to load.
  return (await import("./explain-live.js")).explainLive(name, options, events);
}
