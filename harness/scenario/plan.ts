import { checkRateKeepsAlive, checkSleepFitsGrace, checkUniqueNames } from "./conflicts.js";
import { DEFAULT_STREAMS, defaultRate, DEFAULTS } from "./defaults.js";
import { expectationFor } from "./expect-schema.js";
import { readFlags, type Flags, type Overrides } from "./flags.js";
import { resolveVariant, type ResolvedVariant } from "./inherit.js";
import { Loader, type ScenarioFile } from "./loader.js";
import { Problems } from "./problems.js";
import type { Scenario } from "./scenario.js";
import { checkVariantsExist, select, type Selection } from "./select.js";
import { resolveSettings } from "./settings-schema.js";
import { findFiles, shippedFile } from "./sources.js";
import { chooseStreams } from "./streams.js";
import type { DisruptionName, Trial } from "./trial.js";

export type { Overrides };

/**
 * The trials of a run, in the order of the files. A source is a file, a folder, `-`, or a shipped scenario's name.
 * @throws InputError with every problem of every file and flag.
 */
export async function planTrials(sources: string[], overrides: Overrides): Promise<Trial[]> {
  const problems = new Problems();
  const loader = new Loader(problems);
  const flags = readFlags(overrides, problems);
  const { scenarios, complete } = await loadAll(sources.length > 0 ? sources : [shippedFile()], loader, problems);

  const variants: ResolvedVariant[] = [];
  for (const variant of scenarios.flatMap((scenario) => scenario.variants)) {
    variants.push(await resolveVariant(variant, loader, problems));
  }
  for (const variant of variants) checkSleepFitsGrace(variant, problems);
  if (complete) checkVariantsExist(flags.variants, variants, problems);
  const selections = select(variants, flags, problems);
  checkNames(scenarios, selections, problems);

  problems.throwIfAny();

  const trials = selections.flatMap((selection) => {
    const own = selection.disruptions.map((name) => toTrial(selection, name, flags));
    for (const trial of own) checkRateKeepsAlive(trial, selection.variant.place, problems);
    return own;
  });
  problems.throwIfAny();
  return trials;
}

async function loadAll(sources: string[], loader: Loader, problems: Problems): Promise<ScenarioFile> {
  // A file that is named twice, say by itself and through its folder, runs once.
  const loaded = new Set<ScenarioFile>();
  let foundAll = true;
  for (const source of new Set(sources)) {
    const files = await findFiles(source, problems);
    foundAll &&= files.length > 0;
    for (const file of files) loaded.add(await loader.scenarios(file));
  }
  return {
    scenarios: [...loaded].flatMap((file) => file.scenarios),
    complete: foundAll && [...loaded].every((file) => file.complete),
  };
}

function checkNames(scenarios: Scenario[], selections: Selection[], problems: Problems): void {
  const scenarioNames = scenarios.map(({ spec, place }) => ({ name: spec.name, place }));
  checkUniqueNames("scenario", scenarioNames, problems);
  for (const scenario of scenarios) {
    const expanded = selections
      .filter(({ variant }) => variant.scenario === scenario && variant.axes.length > 0 && variant.name !== undefined)
      .map(({ variant, point }) => ({ name: point.name, place: variant.place }));
    checkUniqueNames("variant", [...scenario.variants, ...expanded], problems);
  }
}

function toTrial({ variant, point }: Selection, disruption: DisruptionName, flags: Flags): Trial {
  const { name: scenario = "", workload, traffic, repeat, maxErrors, readyTimeout } = variant.scenario.spec;
  const settings = resolveSettings({ ...variant.settings, ...point.set });
  // Trials would otherwise share their patches and hooks, and a change to one would reach the others.
  return structuredClone({
    id: `${scenario}/${point.name}/${disruption}`,
    scenario,
    variant: point.name,
    about: variant.spec.about || null,
    disruption,
    app: workload?.app ?? DEFAULTS.app,
    settings,
    patches: variant.allPatches,
    traffic: {
      streams: chooseStreams(traffic?.streams ?? DEFAULT_STREAMS, flags.vias, flags.connections),
      rate: flags.rate ?? traffic?.rate ?? defaultRate(settings.replicas),
      baselineSeconds: traffic?.baseline ?? DEFAULTS.baselineSeconds,
    },
    repeat: flags.repeat ?? repeat ?? DEFAULTS.repeat,
    maxErrors: flags.maxErrors ?? maxErrors ?? DEFAULTS.maxErrors,
    readyTimeoutSeconds: readyTimeout ?? DEFAULTS.readyTimeoutSeconds,
    expect: expectationFor(variant.spec.expect ?? {}, disruption),
  });
}
