/** The parts of a patch that change containers. */
import { isDeepStrictEqual } from "node:util";
import { largest } from "../../basics/tally.js";
import { changedLists, withArgs, withExec } from "../../manifests/start-words.js";
import { hooksWith, partsOf, type HookPatch } from "../../manifests/wait-hooks.js";
import type { Edit } from "../../model/fixes/edit.js";
import type { Outline } from "../../model/trial.js";
import { ofKind, unlessRedacted, type Part, type Subject } from "./part.js";

const servingOf = ({ containers, serving }: Outline): Outline["containers"][number] =>
  containers[serving] ?? { name: "", preStop: null, actions: [] };

/** How long the hook of the container that serves waits after these edits. */
export function waitAfter(edits: Edit[], outline: Outline): number {
  const waits = ofKind(edits, "wait");
  const asked = largest(waits.map(({ seconds }) => seconds));
  if (waits.some(({ replacesHook }) => replacesHook)) return asked;
  const { seconds, command, isCall } = partsOf(servingOf(outline).preStop);
  if (isCall) return 0;
  return command ? seconds + asked : Math.max(seconds, asked);
}

export function hooksAfter(edits: Edit[], subject: Subject): HookPatch[] {
  const [behind] = ofKind(edits, "hook-behind").sort((a, b) => b.seconds - a.seconds);
  const container = subject.outline.containers.find(({ name }) => name === behind?.container);
  if (!behind || !container) return hooksOfServing(edits, subject);
  const { command = [], seconds } = partsOf(container.preStop);
  const hasScript = behind.script === undefined || command.some((word) => word.includes(behind.script ?? ""));
  const wait = {
    seconds: Math.max(seconds, behind.seconds),
    isNative: subject.isNative,
    scripts: hasScript ? [] : [behind.script ?? ""],
  };
  const others = hooksOfServing(edits, subject).filter(({ name }) => name !== container.name);
  return [...others, ...hooksWith(wait, [container], 0)];
}

function hooksOfServing(edits: Edit[], { outline, isNative }: Subject): HookPatch[] {
  const replacesHook = ofKind(edits, "wait").some((it) => it.replacesHook);
  const { command = [], isCall } = replacesHook ? { isCall: false, command: [] } : partsOf(servingOf(outline).preStop);
  const asked = new Set(ofKind(edits, "hook-script").map(({ script }) => script));
  const scripts = [...asked].filter((script) => !command.some((word) => word.includes(script)));
  if (isCall || (scripts.length === 0 && ofKind(edits, "wait").length === 0)) return [];
  const wait = { seconds: waitAfter(edits, outline), isNative, replacesHook, scripts };
  return hooksWith(wait, outline.containers, outline.serving);
}

const leftToHandler = (name: string): string =>
  `The change to the preStop hook of ${name}, which is an httpGet. Make it in the handler of that path.`;

export function hookPart(edits: Edit[], subject: Subject): Part {
  const { name, preStop } = servingOf(subject.outline);
  const hooks = hooksAfter(edits, subject);
  const own = hooks.find((hook) => hook.name === name);
  if (!own && partsOf(preStop).isCall) return { leftOut: leftToHandler(name) };
  const calling = subject.outline.containers.find(
    (it) => partsOf(it.preStop).isCall && ofKind(edits, "hook-behind").some(({ container }) => container === it.name),
  );
  // A proxy that waits longer than the server behind it would answer with errors.
  if (calling) return { leftOut: `${leftToHandler(calling.name)} Then change the hook of ${name}.` };
  if (!own && !hooks.some((hook) => ofKind(edits, "hook-behind").some(({ container }) => container === hook.name)))
    return {};
  if (own && preStop && "exec" in preStop && isDeepStrictEqual(own.preStop, { exec: { command: preStop.exec } }))
    return { leftOut: `The wait of ${name}. Before Kubernetes 1.30, it needs the sleep program in the image.` };
  const containers = hooks.map((hook) => ({ name: hook.name, lifecycle: { preStop: hook.preStop } }));
  return unlessRedacted({ containers }, `The change to the preStop hook of ${name}`);
}

export function commandPart(edits: Edit[], { outline }: Subject): Part {
  const { name } = servingOf(outline);
  const { command, argsFrom } = outline;
  let words = command;
  // Of two values for one flag the last counts, and that has to be the larger.
  const added = ofKind(edits, "args").sort((a, b) =>
    a.args.join().localeCompare(b.args.join(), "en", { numeric: true }),
  );
  for (const { args } of added) {
    // Arguments of the manifest would replace those of the image, which are not known.
    const longer = words.length > 0 ? withArgs(words, args) : undefined;
    if (!longer)
      return {
        leftOut: `The change to the command of ${name}. Add this where it starts the server: ${args.join(" ")}`,
      };
    words = longer;
  }
  const started = ofKind(edits, "exec").length > 0 ? withExec(words) : words;
  if (!started) return { leftOut: `The change to the command of ${name}. End its script with exec and the server.` };
  if (isDeepStrictEqual(started, command)) return {};
  return unlessRedacted(
    { containers: [{ name, ...changedLists(command, argsFrom, started) }] },
    `The change to the command of ${name}`,
  );
}
