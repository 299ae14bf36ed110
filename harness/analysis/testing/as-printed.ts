import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { packageFile } from "../../basics/package-files.js";
import type { TrialResult } from "../../model/result.js";
import type { Trial } from "../../model/trial.js";

const IN_EACH_ANSWER = "// before each answer";

interface Fields {
  command?: string[];
  lifecycle?: { preStop: { sleep: { seconds: number } } };
  terminationGracePeriodSeconds?: number;
}

/** What the fixes of one trial say, read from their text alone. It throws at a fix that cannot be applied, or two that disagree. */
export function readFixes({ findings }: Pick<TrialResult, "findings">) {
  // That one says where to look, and changes nothing.
  const fixes = findings.filter(({ id }) => id !== "unexplained").map(({ fix }) => fix.split("\n"));
  const vague = fixes.find((lines) => lines.length === 1);
  if (vague) throw new Error(`This fix has nothing to apply: ${vague[0]}`);
  const code: string[] = [];
  const fields: Fields = {};
  for (const line of new Set(fixes.flatMap((lines) => lines.slice(1)))) {
    if (!/^\w+: /.test(line)) code.push(line);
    else
      for (const [key, value] of Object.entries(parse(line))) {
        if (key in fields) throw new Error(`Two fixes disagree about ${key}`);
        fields[key] = value;
      }
  }
  return { code, fields };
}

/** The sample server, with that code in place of what it did on SIGTERM. It still logs the signal. */
export function serverWith(code: string[]): string {
  let source = readFileSync(packageFile("dist/apps/node/server.cjs"), "utf8");
  function replace(part: string, by: string) {
    if (source.split(part).length !== 2) throw new Error(`The sample server does not have ${part} exactly once`);
    source = source.replace(part, () => by);
  }
  const answering = "function answer(response, status) {";
  replace("behaviour();", "");
  replace(answering, [answering, ...code.filter((line) => line.endsWith(IN_EACH_ANSWER))].join("\n"));
  return [source, ...code.filter((line) => !line.endsWith(IN_EACH_ANSWER))].join("\n");
}

/** The variant that a trial of the Node app becomes with all of its fixes. */
export function fixedVariant(trial: Pick<TrialResult, "variant" | "findings">, settings: Trial["settings"]) {
  const { code, fields } = readFixes(trial);
  const { command, lifecycle, terminationGracePeriodSeconds: grace = settings.graceSeconds, ...unknown } = fields;
  if (Object.keys(unknown).length > 0) throw new Error(`No place is known for ${Object.keys(unknown).join(" or ")}`);

  // A patch cannot reach the app's ConfigMap, so the changed source comes in with the pod.
  const source = { path: "server.js", fieldRef: { fieldPath: "metadata.annotations['source']" } };
  const ofCode = {
    metadata: { annotations: { source: serverWith(code) } },
    spec: {
      volumes: [{ name: "fixed", downwardAPI: { items: [source] } }],
      containers: [{ name: "app", workingDir: "/fixed", volumeMounts: [{ name: "fixed", mountPath: "/fixed" }] }],
    },
  };
  const templates = [
    ...(code.length > 0 ? [ofCode] : []),
    ...(command ? [{ spec: { containers: [{ name: "app", command }] } }] : []),
  ];
  const { replicas, pid1, onSignal, lameDuckSeconds: lameDuck, preStop } = settings;
  return {
    name: trial.variant,
    set: {
      replicas,
      pid1,
      lameDuck,
      grace,
      // With `none` it would not log the signal.
      onSignal: code.length > 0 && onSignal === "none" ? "exit" : onSignal,
      preStop: lifecycle ? { sleep: lifecycle.preStop.sleep.seconds } : (preStop ?? "none"),
    },
    ...(templates.length > 0 && { patches: templates.map((template) => ({ spec: { template } })) }),
    expect: "pass",
  };
}
