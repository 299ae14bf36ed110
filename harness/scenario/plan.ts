import { findClaims } from "./claim-sources.js";
import type { ClusterSpec } from "./cluster-spec.js";
import { resolveCluster } from "./cluster.js";
import {
  checkRateKeepsAlive,
  checkRoomToScaleIn,
  checkSettingsFitApp,
  checkSleepFitsGrace,
  checkUniqueNames,
} from "./conflicts.js";
import { DEFAULT_STREAMS, defaultRate, DEFAULTS } from "./defaults.js";
import { stepsOf } from "./disruptions.js";
import { expectationFor } from "./expect-schema.js";
import { readFlags, refuseTrialFlags, type Flags, type Overrides } from "./flags.js";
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

export interface Plan {
  /** In the order of the files. */
  trials: Trial[];
  /** Their ids. */
  claims: string[];
  cluster: ClusterSpec;
}

/**
 * What a run is to do. A source is a file, a folder, `-`, or a shipped scenario's name.
 * @throws InputError with every problem of every file and flag.
 */
export async function planRun(sources: string[], overrides: Overrides): Promise<Plan> {
  const problems = new Problems();
  const loader = new Loader(problems);
  const flags = readFlags(overrides, problems);
  const named = sources.map((source) => ({ source, claims: findClaims(source, problems) }));
  const claims = [...new Set(named.flatMap(({ claims }) => claims ?? []))];
  const others = named.filter(({ claims }) => !claims).map(({ source }) => source);
  const { scenarios, complete } = await loadAll(sources.length > 0 ? others : [shippedFile()], loader, problems);
  const cluster = await resolveCluster(scenarios, overrides.cluster ?? {}, problems);

  const variants: ResolvedVariant[] = [];
  for (const variant of scenarios.flatMap((scenario) => scenario.variants)) {
    variants.push(await resolveVariant(variant, loader, problems));
  }
  for (const variant of variants) {
    checkSleepFitsGrace(variant, problems);
    checkSettingsFitApp(variant, problems);
  }
  if (sources.length > 0 && others.length === 0) refuseTrialFlags(flags, problems);
  else if (complete) checkVariantsExist(flags.variants, variants, problems);
  const selections = select(variants, flags, problems);
  checkNames(scenarios, selections, problems);
  for (const selection of selections) checkRoomToScaleIn(selection, problems);

  problems.throwIfAny();

  const trials = selections.flatMap((selection) => {
    const own = selection.disruptions.map((name) => toTrial(selection, name, flags));
    for (const trial of own) checkRateKeepsAlive(trial, selection.variant.place, problems);
    return own;
  });
  if (flags.outOfService && !trials.some((trial) => trial.outOfService)) {
    problems.about("--out-of-service", "follows a power-cut, and this run has none; add --disruption power-cut");
  }
  problems.throwIfAny();
  return { trials, claims, cluster };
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
  const {
    name: scenario = "",
    workload,
    traffic,
    repeat,
    maxErrors,
    readyTimeout,
    outOfService,
  } = variant.scenario.spec;
  const settings = resolveSettings({ ...variant.settings, ...point.set });
  // Trials would otherwise share their patches and hooks, and a change to one would reach the others.
  return structuredClone({
    id: `${scenario}/${point.name}/${disruption}`,
    scenario,
    variant: point.name,
    about: variant.spec.about || null,
    disruption,
    ...((flags.outOfService ?? outOfService) && stepsOf(disruption).includes("power-cut") && { outOfService: true }),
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
