/** Does what the words of a fix say, as a reader would, and knows nothing of the rule that wrote them. */
import { parse } from "yaml";
import { isPlainObject } from "../../../basics/plain-object.js";
import type { LintFinding } from "../../../model/lint-finding.js";

/* eslint-disable -- it walks objects of any shape */
function merge(target: any, patch: object): void {
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete target[key];
    else if (isPlainObject(value)) merge((target[key] ??= {}), value);
    else target[key] = value;
  }
}

const keysOf = (path: string): string[] =>
  path
    .replaceAll("[]", "[0]")
    .split(/[.[\]]+/)
    .filter(Boolean);
const parentOf = (object: any, keys: string[]): any =>
  keys.slice(0, -1).reduce((parent, key) => (parent[key] ??= {}), object);

function editScript(container: any, edit: (script: string) => string): void {
  const words = container.args ?? container.command;
  words[words.length - 1] = edit(words.at(-1));
}

const LAST_COMMAND = /(?<=^|&& |; )[^;&]*$/;

/** `findingsIn` gives each object a line of its own, so the finding's line says which one to change. */
export function applyFix(input: object[], { fix, message, line, workload }: LintFinding): any[] {
  const objects: any[] = structuredClone(input);
  const pointedAt = objects[line - 1];
  const named =
    objects.find(({ kind, metadata }) => workload === `${kind.toLowerCase()}/${metadata.name}`) ?? pointedAt;
  const pod = pointedAt.spec.template?.spec ?? pointedAt.spec.jobTemplate?.spec.template.spec ?? pointedAt.spec;
  const container = pod.containers?.[0];
  const field = keysOf(message.split(" ")[0] ?? "");
  const take = (): unknown => {
    const [parent, key] = [parentOf(pointedAt, field), field.at(-1) as string];
    const value = parent[key];
    delete parent[key];
    return value;
  };
  const put = (keys: string[], value: unknown): void => void (parentOf(pointedAt, keys)[keys.at(-1) as string] = value);

  function set(yaml: string): void {
    for (const part of yaml.split(", and ")) {
      const patch = parse(part);
      const [key = ""] = Object.keys(patch);
      if (/^(lifecycle|readinessProbe|command|args)$/.test(key)) merge(container, patch);
      else if (key === "terminationGracePeriodSeconds") merge(pod, patch);
      else if (/^(replicas|strategy|updateStrategy)$/.test(key)) merge(named.spec, patch);
      else if (/^(m..Replicas|minAvailable|maxUnavailable)$/.test(key)) merge(pointedAt.spec, patch);
      else throw new Error(`There is no way to apply: ${fix}`);
    }
  }

  const ways: [RegExp, (rest: string) => unknown][] = [
    [/^Remove it\.$/, take],
    [/^Move it to /, (rest) => put(keysOf(rest), take())],
    [/^Rename it to /, (rest) => put([...field.slice(0, -1), rest], take())],
    [/^Change it to /, (rest) => put(field, rest)],
    [/^In its place: /, (rest) => (delete pointedAt.spec[/has (\w+):/.exec(message)?.[1] ?? ""], set(rest))],
    [/^In place of its strategy: /, (rest) => (delete named.spec.strategy, set(rest))],
    [/^Let only one budget select each pod\.$/, () => (pointedAt.spec.selector = { matchLabels: { app: "other" } })],
    [/^Add a readinessProbe with an exec/, () => set("readinessProbe: { exec: { command: [ready] } }")],
    [/^Start the server itself: /, set],
    [/^Put exec before the script's/, () => editScript(container, (it) => it.replace(LAST_COMMAND, "exec $&"))],
    [/^Put exec before the program/, () => editScript(container, (it) => it.replace(/(\w+=\w+ )+/, "$&exec "))],
    [/^In place of the script's .* as in: /, (rest) => editScript(container, (it) => it.replace(LAST_COMMAND, rest))],
    [/^End the script with exec/, () => editScript(container, (it) => `${it}\nexec server`)],
    [/^/, set],
  ];
  const [words, way] = ways.find(([words]) => words.test(fix)) as (typeof ways)[number];
  way(fix.replace(words, ""));
  return objects;
}
