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

const pick = (map: any, key: string): object => ({ [key]: map[key] });

function shareNodes(pod: any): void {
  delete pod.affinity;
  for (const port of pod.containers[0].ports) delete port.hostPort;
}

const LAST_COMMAND = /(?<=^|&& |; )[^;&]*$/;

/** `findingsIn` gives each object a line of its own, so the finding's line says which one to change. */
export function applyFix(input: object[], { fix, message, line, workload }: LintFinding): any[] {
  const objects: any[] = structuredClone(input);
  const pointedAt = objects[line - 1];
  const named =
    objects.find(({ kind, metadata }) => workload === `${kind.toLowerCase()}/${metadata.name}`) ?? pointedAt;
  const podOf = ({ spec }: any): any => spec.template?.spec ?? spec.jobTemplate?.spec.template.spec ?? spec;
  const pod = podOf(podOf(pointedAt).containers ? pointedAt : named);
  const containerName = /(?:^Container|hook of|stop of) (\w+)/.exec(message)?.[1];
  const container = pod.containers?.find(({ name }: any) => name === containerName) ?? pod.containers?.[0];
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
      else if (/^(m..Replicas|minAvailable|maxUnavailable|selector)$/.test(key)) merge(pointedAt.spec, patch);
      else throw new Error(`There is no way to apply: ${fix}`);
    }
  }

  /** Gives the hook the script that `edit` makes of its own, and sets what follows ", and". */
  function editHook(rest: string, edit: (script: string, given: string) => string): void {
    const [given = "", grace] = rest.split(/, and (?=termination)/);
    const { exec, sleep } = container.lifecycle?.preStop ?? {};
    const words = exec?.command ?? (sleep ? ["sleep", sleep.seconds] : ["true"]);
    const script = words[1] === "-c" ? words.slice(2).join(" ") : words.join(" ");
    container.lifecycle = { preStop: { exec: { command: ["sh", "-c", edit(script, given)] } } };
    if (grace) set(grace);
  }

  function sleepFirst(rest: string): void {
    const [, seconds, grace] = /^(\d+) s(?:, and (.*))?$/.exec(rest) ?? [];
    if (container.lifecycle?.preStop?.exec?.command?.[1] === "-c" && !container.image.includes("distroless"))
      editHook("", (script) => {
        const stop = script.search(/nginx|httpd|kill 1|$/);
        return `sleep ${seconds}; ${script.slice(0, stop).replace(/sleep [\d.]+/g, "true")}${script.slice(stop)}`;
      });
    else container.lifecycle = { preStop: { sleep: { seconds: Number(seconds) } } };
    if (grace) set(grace);
  }

  function applyToServer(part: string): void {
    const [, signal] = /^Give its image STOPSIGNAL (\w+)$/.exec(part) ?? [];
    const [, setting] = /^Put `(.*)` in /.exec(part) ?? [];
    if (signal) merge(container, { lifecycle: { stopSignal: signal } });
    else if (!setting) set(part);
    else {
      objects.find(({ data }) => data).data[setting.split(" ")[0] as string] = setting;
      container.volumeMounts = [{ name: "app", mountPath: "/app" }];
    }
  }

  function makeSidecar(): void {
    pod.containers = pod.containers.filter((it: object) => it !== container);
    (pod.initContainers ??= []).push({ ...container, restartPolicy: "Always" });
  }

  const ways: [RegExp, (rest: string) => unknown][] = [
    [/^For [^,]+, recognised by its \w+ `[^`]+`: /, (rest) => rest.split(/\. (?=Put|Give)/).forEach(applyToServer)],
    [/^Remove it\.$/, take],
    [/^Move it to /, (rest) => put(keysOf(rest), take())],
    [/^Rename it to /, (rest) => put([...field.slice(0, -1), rest], take())],
    [/^Change it to /, (rest) => put(field, rest)],
    [/^In its place: /, (rest) => (delete pointedAt.spec[/has (\w+):/.exec(message)?.[1] ?? ""], set(rest))],
    [/^In place of its strategy: /, (rest) => (delete named.spec.strategy, set(rest))],
    [/^Let only one budget select each pod\.$/, () => (pointedAt.kind = "Removed")],
    [/^Add a readinessProbe with an exec/, () => set("readinessProbe: { exec: { command: [ready] } }")],
    [/^Start the server itself: /, set],
    [/^Put exec before the script's/, () => editScript(container, (it) => it.replace(LAST_COMMAND, "exec $&"))],
    [/^Put exec before the program/, () => editScript(container, (it) => it.replace(/(\w+=\w+ )+/, "$&exec "))],
    [/^In place of the script's .* as in: /, (rest) => editScript(container, (it) => it.replace(LAST_COMMAND, rest))],
    [/^End the script with exec/, () => editScript(container, (it) => `${it}\nexec server`)],
    [/^End (\S+) with exec and .* as in: /, (rest) => (objects.find(({ data }) => data).data["run.sh"] += `\n${rest}`)],
    [/^.* Begin the script with |^Run .* begins with /, (rest) => editHook(rest, (it, given) => `${given}; ${it}`)],
    [/^End the hook's script with: |^Run .* ends with /, (rest) => editHook(rest, (it, given) => `${it}; ${given}`)],
    [/^Make the hook sleep, .* as in: /, (rest) => editHook(rest, (_, given) => parse(given)[2])],
    [/^Give the whole command line as one item.*/, () => editHook("", (it) => it)],
    [
      /^Give each word.*/,
      () => (container.lifecycle.preStop.exec.command = container.lifecycle.preStop.exec.command[0].split(" ")),
    ],
    [
      /^Keep only (?=\w+\.)/,
      (rest) => (container.lifecycle.preStop = pick(container.lifecycle.preStop, rest.split(".")[0] ?? "")),
    ],
    [/^Set httpGet.port to the number.*/, () => (container.lifecycle.preStop.httpGet.port = 80)],
    [/^If the balancer .* delay the stop by /, sleepFirst],
    [/^Make it a native sidecar: move it to initContainers, with restartPolicy: Always.*/, makeSidecar],
    [/^Remove that field.*/, () => delete pointedAt.spec.publishNotReadyAddresses],
    [/^Let an old and a new pod share.*/, () => shareNodes(pod)],
    [/^In place of its selector: /, (rest) => (delete pointedAt.spec.selector, set(rest))],
    [/^Give its selector the labels.*/, () => set("selector: { matchLabels: { app: web } }")],
    [/^Narrow the budget's (?=selector:)/, set],
    [/^.*[Ii]f .* can run at once: /, set],
    [/^/, set],
  ];
  const [words, way] = ways.find(([words]) => words.test(fix)) as (typeof ways)[number];
  way(fix.replace(words, ""));
  return objects;
}
