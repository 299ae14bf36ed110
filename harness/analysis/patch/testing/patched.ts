/** Takes manifests through a plan, a record and a patch, and back into a plan as `verify --patch` does. */
import { join } from "node:path";
import { parseAllDocuments } from "yaml";
import { drainlabHome } from "../../../cluster/host/context.js";
import { objectsOf } from "../../../manifests/copy/copy.js";
import type { Edit } from "../../../model/fixes/edit.js";
import { inManifest, type Fix } from "../../../model/fixes/fix.js";
import type { Trial } from "../../../model/trial.js";
import { SERVICE, verify, yamlOf } from "../../../plan/own-service/testing/verify.js";
import { planVerify } from "../../../plan/own-service/verify.js";
import type { Plan } from "../../../plan/plan.js";
import { findTool } from "../../../provision/tools/resolve.js";
import { folderWith } from "../../../scenario/testing/scenario-folder.js";
import { stringifierFor } from "../../../secrets/redact.js";
import { createPatcher } from "../../../workloads/sample/patch.js";
import { patchesOf } from "../patches.js";

const home = drainlabHome();
/** Without it, the patcher would download one. */
export const hasKubectl = (await findTool("kubectl", home)) !== undefined;
export const patcher = createPatcher({ home, signal: new AbortController().signal, note() {} });

export const fixWith = (...edits: Edit[]): Fix => ({ advice: "Mend it", changes: [inManifest("here", "…", ...edits)] });

export const recorded = ({ trials, inputs }: Plan): Trial[] =>
  JSON.parse(stringifierFor(inputs.secrets)({ trials })).trials;

/** Each trial fails with the fixes at its index, or passes if there are none. */
export function failing(trials: Trial[], fixes: Fix[][], kubernetesVersion = "v1.34.0") {
  const results = trials.map(({ id, scenario, variant }, index) => {
    return { id, scenario, variant, verdict: fixes[index] ? "fail" : "pass" };
  });
  const fixables = new Map(trials.map(({ id }, index) => [id, fixes[index]?.map((fix) => ({ fix })) ?? []]));
  return { result: { cluster: { kubernetesVersion }, trials: results } as never, fixables: fixables as never };
}

export function patchesFor(trials: Trial[], fixes: Fix[][], kubernetesVersion?: string) {
  const { result, fixables } = failing(trials, fixes, kubernetesVersion);
  const patches = patchesOf(result, trials, fixables);
  return trials.map(({ id }) => patches.get(id));
}

export async function patchFor(objects: object[], edits: Edit[], kubernetesVersion?: string) {
  return patchesFor(recorded(await verify([...objects, SERVICE])), [[fixWith(...edits)]], kubernetesVersion)[0];
}

export const documentsIn = (text: string) => parseAllDocuments(text, { version: "1.1" }).map((it) => it.toJS());

/** What the variant `patched` would deploy. */
export async function applied(manifests: object[] | string, ...patches: string[]) {
  const files = Object.fromEntries(patches.map((text, index) => [`patch-${index}.yaml`, text]));
  const text = typeof manifests === "string" ? manifests : yamlOf([...manifests, SERVICE]);
  const folder = folderWith({ "manifests.yaml": text, ...files });
  const patch = Object.keys(files).map((name) => join(folder, name));
  const plan = await planVerify({ manifests: [join(folder, "manifests.yaml")], patch, patcher });
  const trial = plan.trials.find(({ variant }) => variant === "patched");
  const { copy } = plan.inputs.ofTrials.get(trial.id) as never;
  const { spec } = copy.workload;
  const budgets = objectsOf(copy).filter(({ kind }) => kind === "PodDisruptionBudget");
  return { plan, trial, spec, pod: spec.template.spec, budgets };
}
