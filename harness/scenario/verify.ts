import { existsSync } from "node:fs";
import type { WorkloadWish } from "../manifests/wish.js";
import { resolveCluster } from "./cluster.js";
import { checkRateKeepsAlive } from "./conflicts.js";
import { DEFAULTS } from "./defaults.js";
import { readFlags, type Overrides } from "./flags.js";
import { inputsOf } from "./inputs.js";
import { Loader } from "./loader.js";
import type { Plan } from "./plan.js";
import { Problems } from "./problems.js";
import { labelOf, STDIN } from "./read-text.js";
import { readRequestFlags } from "./requests.js";
import { trafficOf } from "./traffic.js";
import type { DisruptionName, Expectation, Trial } from "./trial.js";
import { trialOfCopy } from "./user-trial.js";
import { planningOf, readUserWorkload } from "./user-workload.js";
import { checkVenue } from "./venue.js";

export interface VerifyWish extends Overrides {
  manifests: string[];
  with?: string[];
  workload?: string;
  service?: string;
  port?: string;
  include?: string[];
  exclude?: string[];
  patch?: string[];
}

/** What `drainlab verify` is to do. @throws InputError */
export async function planVerify(given: VerifyWish): Promise<Plan> {
  const problems = new Problems();
  const flags = readFlags(given, problems);
  const requests = await readRequestFlags(given, problems);
  const cluster = await resolveCluster([], given.cluster ?? {}, problems);
  const inputs = await inputsOf(given, problems);
  if ([given.manifests, given.with, given.patch].flat().filter((source) => source === STDIN).length > 1)
    problems.about(STDIN, "stdin can be read only once");
  const loader = new Loader(problems);
  const patches: Trial["patches"] = [];
  for (const file of given.patch ?? []) patches.push(...(await loader.patches(file)));

  const subject = given.manifests.map(labelOf).join(", ");
  const wish: WorkloadWish = {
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
  const makeVariant = await readUserWorkload(wish, planningOf(given, cluster, problems));
  // Beside a patch, the workload as it is may well fail: that is what the patch is for.
  const variants: [name: string, patches: Trial["patches"], expected: Expectation["verdict"]][] = given.patch
    ? [
        ["as-is", [], "any"],
        ["patched", patches, "pass"],
      ]
    : [["as-is", [], "pass"]];

  const trials: Trial[] = [];
  for (const [variant, own, verdict] of variants) {
    const blame = (message: string): void =>
      problems.about(own.length > 0 ? (given.patch ?? []).join(", ") : subject, message);
    const made = await makeVariant?.({ replicas: flags.replicas }, own, blame);
    if (!made) continue;
    const { settings, copy } = made;
    const canDrain = copy.workload.kind !== "DaemonSet" && (given.context === undefined || given.node !== undefined);
    const usual: DisruptionName[] = canDrain ? ["rollout", "drain"] : ["rollout"];
    const scenario = copy.workload.metadata.name?.replace(/[^\w.-]/g, "_") ?? "verify";
    for (const disruption of flags.disruptions.length > 0 ? flags.disruptions : usual) {
      const trial: Trial = {
        ...{ id: `${scenario}/${variant}/${disruption}`, scenario, variant, about: null, disruption },
        ...{ app: "user", settings, patches: [], traffic: trafficOf({}, flags, settings.replicas) },
        repeat: flags.repeat ?? DEFAULTS.repeat,
        maxErrors: flags.maxErrors ?? DEFAULTS.maxErrors,
        maxBaselineErrors: flags.maxBaselineErrors,
        readyTimeoutSeconds: flags.readyTimeout ?? DEFAULTS.readyTimeoutSeconds,
        expect: { verdict, because: [] },
      };
      trials.push(trialOfCopy(trial, made, requests, inputs, (message) => problems.about(subject, message)));
      checkRateKeepsAlive(trial, (message) => problems.about("--rate", message));
    }
  }
  for (const archive of inputs.load.filter((image) => /\.(tar|tgz|tar\.gz)$/.test(image) && !existsSync(image)))
    problems.about("--load", `there is no file ${archive}`);
  problems.throwIfAny();
  const plan = { trials, claims: [], cluster, inputs };
  checkVenue(plan, given, problems);
  problems.throwIfAny();
  return plan;
}
