import { existsSync } from "node:fs";
import { Problems } from "../../input/problems.js";
import { labelOf, STDIN } from "../../input/read-text.js";
import type { WorkloadOptions } from "../../manifests/pick/options.js";
import type { DisruptionName } from "../../model/disruptions.js";
import type { Expectation, Trial } from "../../model/trial.js";
import { DEFAULTS } from "../../scenario/defaults.js";
import { Loader } from "../../scenario/loader.js";
import { readRequestFlags } from "../../scenario/requests.js";
import type { SettingsSpec } from "../../scenario/schema/settings.js";
import { checkClusterCanRun } from "../check-cluster.js";
import { checkRateKeepsAlive } from "../conflicts.js";
import { inputsOf } from "../inputs.js";
import { resolveCluster } from "../options/cluster.js";
import { readFlags, type Flags, type Overrides } from "../options/flags.js";
import type { Plan } from "../plan.js";
import { trafficOf } from "../traffic.js";
import { trialOfCopy } from "./user-trial.js";
import { planningOf, readUserWorkload, type UserSource } from "./user-workload.js";

export interface VerifyRequest extends Overrides {
  manifests: string[];
  with?: string[];
  workload?: string;
  service?: string;
  port?: string;
  include?: string[];
  exclude?: string[];
  patch?: string[];
}

/** One variant of the manifests. What is left out follows the flags. */
interface VariantWish {
  variant: string;
  about?: string;
  set?: SettingsSpec;
  patches: Trial["patches"];
  verdict: Expectation["verdict"];
  repeat?: number;
  disruptions?: DisruptionName[];
  blame: (message: string) => void;
}

/** The manifests and the flags of a command that deploys them, read once. */
export interface Verifiable {
  flags: Flags;
  /** Undefined after a problem. */
  original: UserSource["original"] | undefined;
  /** Reports a problem of the manifests as a whole. */
  blame(this: void, message: string): void;
  trialsOf(this: void, wish: VariantWish): Promise<Trial[]>;
  /** @throws InputError with every problem so far. */
  planOf(this: void, trials: Trial[]): Plan;
}

export async function readVerify(given: VerifyRequest, problems: Problems): Promise<Verifiable> {
  const flags = readFlags(given, problems);
  const requests = await readRequestFlags(given, problems);
  const cluster = await resolveCluster([], given.cluster ?? {}, problems);
  const inputs = await inputsOf(given, problems);

  const subject = given.manifests.map(labelOf).join(", ");
  const blame = (message: string): void => problems.about(subject, message);
  const wish: WorkloadOptions = {
    ...{
      manifests: given.manifests,
      with: given.with ?? [],
      name: given.workload,
      service: given.service,
      port: given.port,
    },
    ...{ include: given.include ?? [], exclude: given.exclude ?? [] },
    blame: (key, message) =>
      void problems.about(key === "manifests" ? subject : key === "name" ? "--workload" : `--${key}`, message),
  };
  if ([given.manifests, given.with, given.patch].flat().filter((source) => source === STDIN).length > 1)
    problems.about(STDIN, "stdin can be read only once");
  const source = await readUserWorkload(wish, planningOf(given, cluster, problems));

  async function trialsOf({ variant, about, verdict, ...own }: VariantWish): Promise<Trial[]> {
    const made = await source?.makeVariant({ replicas: flags.replicas, ...own.set }, own.patches, own.blame);
    if (!made) return [];
    const { settings, copy } = made;
    const canDrain = copy.workload.kind !== "DaemonSet" && (given.context === undefined || given.node !== undefined);
    const usual: DisruptionName[] = canDrain ? ["rollout", "drain"] : ["rollout"];
    const scenario = copy.workload.metadata.name?.replace(/[^\w.-]/g, "_") ?? "verify";
    return (own.disruptions ?? (flags.disruptions.length > 0 ? flags.disruptions : usual)).map((disruption) => {
      const trial: Trial = {
        ...{ id: `${scenario}/${variant}/${disruption}`, scenario, variant, about: about ?? null, disruption },
        ...{ app: "user", settings, patches: [], traffic: trafficOf({}, flags, settings.replicas) },
        repeat: own.repeat ?? flags.repeat ?? DEFAULTS.repeat,
        maxErrors: flags.maxErrors ?? DEFAULTS.maxErrors,
        maxBaselineErrors: flags.maxBaselineErrors,
        ...(flags.allowUntested.length > 0 && { allowUntested: flags.allowUntested }),
        readyTimeoutSeconds: flags.readyTimeout ?? DEFAULTS.readyTimeoutSeconds,
        expect: { verdict, because: [] },
      };
      checkRateKeepsAlive(trial, (message) => problems.about("--rate", message));
      return trialOfCopy(trial, made, requests, inputs, blame);
    });
  }

  function planOf(trials: Trial[]): Plan {
    for (const archive of inputs.load.filter((image) => /\.(tar|tgz|tar\.gz)$/.test(image) && !existsSync(image)))
      problems.about("--load", `there is no file ${archive}`);
    problems.throwIfAny();
    const plan = { trials, claims: [], cluster, inputs };
    checkClusterCanRun(plan, given, problems);
    problems.throwIfAny();
    return plan;
  }

  return { flags, original: source?.original, blame, trialsOf, planOf };
}

/** What `drainlab verify` is to do. @throws InputError */
export async function planVerify(given: VerifyRequest): Promise<Plan> {
  const problems = new Problems();
  const loader = new Loader(problems);
  const patches: Trial["patches"] = [];
  for (const file of given.patch ?? []) patches.push(...(await loader.patches(file)));
  const { blame, trialsOf, planOf } = await readVerify(given, problems);
  // Beside a patch, the workload as it is may well fail: that is what the patch is for.
  const asIs = await trialsOf({ variant: "as-is", patches: [], verdict: given.patch ? "any" : "pass", blame });
  if (!given.patch) return planOf(asIs);
  const ofPatch = (message: string): void => problems.about(given.patch?.join(", ") ?? "", message);
  return planOf([...asIs, ...(await trialsOf({ variant: "patched", patches, verdict: "pass", blame: ofPatch }))]);
}
