import { statSync } from "node:fs";
import { isAbsolute, join, relative, resolve } from "node:path";
import { readAccessLogs } from "../../access-log/read.js";
import { collectGarbageSooner } from "../../basics/memory.js";
import { answerOf } from "../../diagnose/answer/incident.js";
import { deployedIn } from "../../diagnose/objects/deployed.js";
import { readKnownPods } from "../../diagnose/objects/read.js";
import type { Manifests } from "../../diagnose/reproduce/own.js";
import { reproductionOf } from "../../diagnose/reproduce/scenario.js";
import { createTally } from "../../diagnose/tally/traffic.js";
import { Problems } from "../../input/problems.js";
import { STDIN } from "../../input/read-text.js";
import { readManifests } from "../../manifests/read/read.js";
import { secretsIn } from "../../manifests/read/secrets.js";
import type { Incident } from "../../model/incident.js";
import type { OptionsOf } from "../../options/commands.js";
import { defaultFolder } from "../../report/write.js";
import { redactorFor } from "../../secrets/redact.js";
import type { Events } from "../events.js";
import { rendererFor } from "../renderer.js";
import { checkFolder, FILES, writeFolder } from "./folder.js";
import { narrowed, scopeOf } from "./scope.js";

type Options = OptionsOf<"diagnose">;

function checkSources(
  { accessLog, events = [], pods = [], filename, values, workload }: Options,
  problems: Problems,
): void {
  if ([accessLog, [...events, ...pods], filename ?? []].filter((paths) => paths.includes(STDIN)).length > 1)
    problems.about(STDIN, "only one of the log, the events and the manifests can come from stdin");
  if (!filename && (values || workload))
    problems.about(values ? "--values" : "--workload", "is for manifests; give them with -f");
}

/** A scenario can name only what can be read again, which a pipe cannot. */
function manifestsFrom(
  folder: string,
  { filename = [], values = [] }: Options,
  secrets: string[],
): Manifests | undefined {
  const isLasting = (path: string): boolean =>
    path !== STDIN && !/^\/(dev|proc)\//.test(path) && !statSync(path).isFIFO();
  const seen = (path: string): string =>
    isAbsolute(path) || isAbsolute(folder) ? resolve(path) : relative(folder, path) || ".";
  if (![...filename, ...values].every(isLasting)) return undefined;
  const redact = redactorFor(secrets);
  return { paths: filename.map(seen), values: values.map(seen), hasNoSecret: (text) => redact(text) === text };
}

export async function diagnose(options: Options, events: Events): Promise<{ incident: Incident; folder: string }> {
  const { accessLog, logFormat, filename, out: folder = defaultFolder("diagnosis") } = options;
  const problems = new Problems();
  const scope = scopeOf(options, problems);
  checkSources(options, problems);
  await checkFolder(folder, problems);
  problems.throwIfAny();

  // These are read first, so that a mistake in them does not wait for a long log.
  const objects = [...new Set([...(options.events ?? []), ...(options.pods ?? [])])];
  const known = objects.length > 0 ? await readKnownPods(objects, problems) : undefined;
  const rendering = { render: rendererFor(events), values: options.values ?? [] };
  const manifests = filename ? await readManifests(filename, problems, { rendering }) : [];
  problems.throwIfAny();
  const deployed = filename ? deployedIn(manifests, options.workload, problems) : [];
  problems.throwIfAny();

  collectGarbageSooner();
  const tally = createTally(scope);
  const log = await readAccessLogs(accessLog, { logFormat }, tally.add);
  const given = {
    known,
    deployed,
    isNamed: options.workload !== undefined,
    registersLate: log.formats.includes("alb"),
  };
  const { groups, ...diagnosed } = answerOf(narrowed(tally.finish(), options), given, log);
  const written = reproductionOf(
    groups,
    join(folder, FILES.scenario),
    manifestsFrom(folder, options, secretsIn(manifests)),
  );
  const incident = { ...diagnosed.incident, reproduction: written?.reproduction ?? null };
  await writeFolder(folder, { ...diagnosed, incident }, written?.text);
  return { incident, folder };
}
