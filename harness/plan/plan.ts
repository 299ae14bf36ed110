import { existsSync } from "node:fs";
import { Problems } from "../input/problems.js";
import { besideFile } from "../input/read-text.js";
import type { WorkloadOptions } from "../manifests/pick/options.js";
import type { ClusterSpec } from "../model/cluster-spec.js";
import { stepsOf, type DisruptionName } from "../model/disruptions.js";
import { within } from "../model/place.js";
import type { LeftOut } from "../model/run-facts.js";
import type { Settings, Trial } from "../model/trial.js";
import { DEFAULTS } from "../scenario/defaults.js";
import { resolveVariant, type ResolvedVariant } from "../scenario/inherit.js";
import { Loader, type ScenarioFile } from "../scenario/loader.js";
import { readRequestFlags } from "../scenario/requests.js";
import type { Scenario } from "../scenario/scenario.js";
import { expectationFor } from "../scenario/schema/expect.js";
import { resolveSettings } from "../scenario/schema/settings.js";
import { shippedFile } from "../scenario/shipped.js";
import { checkClusterCanRun } from "./check-cluster.js";
import {
  checkRateKeepsAlive,
  checkRoomToScaleIn,
  checkSettingsFitApp,
  checkSleepFitsGrace,
  checkUniqueNames,
} from "./conflicts.js";
import { listingsOf, type Listing } from "./drain-poweroff.js";
import { inputsOf, type Inputs } from "./inputs.js";
import { resolveCluster } from "./options/cluster.js";
import { readFlags, refuseLagFlags, refuseTrialFlags, type Flags, type Overrides } from "./options/flags.js";
import { trialOfCopy } from "./own-service/user-trial.js";
import { planningOf, readUserWorkload, type Planning, type VariantMaker } from "./own-service/user-workload.js";
import { checkVariantsExist, select, type Selection } from "./select.js";
import { findClaims } from "./sources/claim-sources.js";
import { findFiles } from "./sources/sources.js";
import { trafficOf } from "./traffic.js";

export type { Overrides };

export interface Plan {
  /** In the order of the files. */
  trials: Trial[];
  /** Their ids. */
  claims: string[];
  cluster: ClusterSpec;
  inputs: Inputs;
  listings?: Listing[];
  leftOut?: LeftOut[];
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

  const requests = await readRequestFlags(overrides, problems);
  const inputs = await inputsOf(overrides, problems);
  problems.throwIfAny();

  const makers = await readWorkloads(selections, inputs, planningOf(overrides, cluster, problems));
  if (requests && makers.size === 0)
    problems.about(
      "--path and the other flags of requests",
      "are for your own manifests; a sample app has requests of its own",
    );
  if (flags.allowUntested.length > 0 && makers.size === 0)
    problems.about("--allow-untested", "is for your own manifests; a sample app holds requests open by itself");
  if (inputs.egress.length > 0 && makers.size === 0)
    problems.about("--allow-egress", "is for your own manifests; a sample app is not confined");
  const trials: Trial[] = [];
  for (const selection of selections) {
    const { variant, point, disruptions } = selection;
    const { scenario } = variant;
    const blame = (message: string): void => problems.at(variant.place, message);
    const set = { ...variant.settings, ...point.set };
    const made = await makers.get(scenario)?.(set, variant.allPatches, blame);
    if (makers.has(scenario) && !made) continue;
    for (const disruption of disruptions) {
      const trial = toTrial(selection, disruption, made?.settings ?? resolveSettings(set), flags);
      checkRateKeepsAlive(trial, blame);
      trials.push(made ? trialOfCopy(trial, made, requests ?? scenario.spec.traffic?.requests, inputs, blame) : trial);
    }
  }
  if (flags.outOfService && !trials.some((trial) => trial.outOfService)) {
    problems.about("--out-of-service", "follows a power-cut, and this run has none; add --disruption power-cut");
  }
  if (trials.length > 0 && !trials.some(({ traffic }) => traffic.lag)) refuseLagFlags(flags, problems);
  const plan = { trials, claims, cluster, inputs, listings: listingsOf(selections) };
  checkClusterCanRun(plan, overrides, problems);
  problems.throwIfAny();
  return plan;
}

/** For each scenario that names manifests, what makes their variants, unless a problem stands in the way. */
async function readWorkloads(
  selections: Selection[],
  inputs: Inputs,
  planning: Planning,
): Promise<Map<Scenario, VariantMaker | undefined>> {
  const makers = new Map<Scenario, VariantMaker | undefined>();
  for (const scenario of new Set(selections.map(({ variant }) => variant.scenario))) {
    const { file, place, spec } = scenario;
    const { manifests, load = [], include = [], exclude = [], ...workload } = spec.workload ?? {};
    if (!manifests && spec.traffic?.requests)
      planning.problems.at(
        within(place, "traffic", "requests"),
        "is for your own manifests; a sample app has requests of its own",
      );
    if (!manifests) continue;
    if (spec.traffic?.slowRequest !== undefined)
      planning.problems.at(
        within(place, "traffic", "slowRequest"),
        "is for a sample app; mark one of your own requests with slow: true",
      );
    const beside = (path: string): string => besideFile(file, path);
    const wish: WorkloadOptions = {
      ...{ ...workload, include, exclude, manifests: manifests.map(beside), with: (workload.with ?? []).map(beside) },
      blame: (key, message) => void planning.problems.at(within(place, "workload", key), message),
    };
    inputs.load.push(...load.map((image) => (existsSync(beside(image)) ? beside(image) : image)));
    makers.set(scenario, (await readUserWorkload(wish, planning))?.makeVariant);
  }
  return makers;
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

function toTrial({ variant, point }: Selection, disruption: DisruptionName, settings: Settings, flags: Flags): Trial {
  const {
    name: scenario = "",
    workload,
    traffic,
    repeat,
    maxErrors,
    readyTimeout,
    outOfService,
  } = variant.scenario.spec;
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
    traffic: trafficOf(traffic ?? {}, flags, settings.replicas),
    repeat: flags.repeat ?? repeat ?? DEFAULTS.repeat,
    maxErrors: flags.maxErrors ?? maxErrors ?? DEFAULTS.maxErrors,
    ...(flags.maxBaselineErrors !== undefined && { maxBaselineErrors: flags.maxBaselineErrors }),
    ...(workload?.manifests && flags.allowUntested.length > 0 && { allowUntested: flags.allowUntested }),
    readyTimeoutSeconds: flags.readyTimeout ?? readyTimeout ?? DEFAULTS.readyTimeoutSeconds,
    expect: expectationFor(variant.spec.expect ?? {}, disruption),
  });
}
