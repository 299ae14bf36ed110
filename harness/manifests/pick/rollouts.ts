/** A Deployment stands in for an Argo Rollout, so that its pods can be tested without Argo's controller. */
import { isBuiltIn, STANDS_IN_FOR, valueAt, type KubeObject } from "../../model/kubernetes/objects.js";
import type { Fields } from "../pods.js";
import type { Manifest } from "../read/read.js";

const STRATEGY = "drainlab/rollout-strategy";
const TEMPLATE_FROM = "drainlab/template-from";
/** Argo's controller adds this to the selectors of a Rollout's Services. */
const POD_HASH = "rollouts-pod-template-hash";

const LEFT_OUT: Record<string, string> = {
  canary: "its canary steps, analysis and traffic routing",
  blueGreen: "its blue-green switch of the Service, its scaleDownDelaySeconds and its analysis",
};

const isRollout = ({ apiVersion, kind }: Manifest): boolean =>
  kind === "Rollout" && apiVersion.startsWith("argoproj.io/");
const nameIn = ({ value }: Manifest): unknown => valueAt(value, "metadata", "name");

/** The Rollout that a Deployment stands in for, and a note for the plan on what that leaves out. */
export function rolloutBehind(workload: object): { name: string; note: string; templateFrom?: string } | undefined {
  const marks = (workload as KubeObject).metadata?.annotations ?? {};
  const { [STANDS_IN_FOR]: name, [STRATEGY]: strategy = "", [TEMPLATE_FROM]: templateFrom } = marks;
  if (typeof name !== "string") return undefined;
  const how = `${name} runs as a Deployment with the same pods, without Argo's controller`;
  const note = `${how}. That tests how its pods stop, and leaves out ${LEFT_OUT[strategy] ?? "its strategy"}`;
  return { name, note, templateFrom };
}

/** Turns a patch for a Rollout, or for the Deployment that has its template, into one for its stand-in. */
export function patchForStandIn(patch: Fields, workload: KubeObject): Fields {
  const rollout = rolloutBehind(workload);
  const { apiVersion, kind, metadata } = workload;
  if (rollout?.templateFrom && patch.kind === kind && valueAt(patch, "metadata", "name") === rollout.templateFrom)
    return { ...patch, metadata: { ...(patch.metadata as Fields), name: metadata.name } };
  if (!rollout || patch.kind !== "Rollout") return patch;
  const canary = valueAt(patch, "spec", "strategy", "canary");
  if (!canary) return { ...patch, apiVersion, kind };
  const { maxSurge, maxUnavailable } = canary as Fields;
  const strategy = { rollingUpdate: { maxSurge, maxUnavailable } };
  return { ...patch, apiVersion, kind, spec: { ...(patch.spec as Fields), strategy } };
}

function standInFor(rollout: Manifest, source: Manifest): Manifest {
  const { metadata, spec } = rollout.value as KubeObject & { spec: Fields };
  const { replicas, minReadySeconds, progressDeadlineSeconds, strategy } = spec;
  const { template, selector = spec.selector } = source.value.spec as Fields;
  const isBlueGreen = Boolean(valueAt(strategy, "blueGreen"));
  const { maxSurge, maxUnavailable } = (valueAt(strategy, "canary") ?? {}) as Fields;
  const rollingUpdate = isBlueGreen ? { maxSurge: "100%", maxUnavailable: 0 } : { maxSurge, maxUnavailable };
  const marks = {
    [STANDS_IN_FOR]: `rollout/${metadata.name}`,
    [STRATEGY]: isBlueGreen ? "blueGreen" : "canary",
    ...(source !== rollout && { [TEMPLATE_FROM]: nameIn(source) }),
  };
  const head = { apiVersion: "apps/v1", kind: "Deployment" };
  const value = {
    ...head,
    metadata: { ...metadata, annotations: { ...metadata.annotations, ...marks } },
    spec: { replicas, minReadySeconds, progressDeadlineSeconds, selector, template, strategy: { rollingUpdate } },
  };
  return { ...head, place: source.place, value: JSON.parse(JSON.stringify(value)) as Fields };
}

/** Points an autoscaler at the stand-in, and lets a Service select its pods. */
function forStandIns(manifest: Manifest): Manifest {
  const spec = manifest.value.spec as Fields;
  const scales = valueAt(spec, "scaleTargetRef", "kind") === "Rollout";
  if (!scales && !(manifest.kind === "Service" && valueAt(spec, "selector", POD_HASH))) return manifest;
  const changed = structuredClone(spec) as { selector: Fields; scaleTargetRef: Fields };
  if (scales) Object.assign(changed.scaleTargetRef, { apiVersion: "apps/v1", kind: "Deployment" });
  else delete changed.selector[POD_HASH];
  return { ...manifest, value: { ...manifest.value, spec: changed } };
}

/**
 * A stand-in replaces the Deployment that its Rollout takes its template from. A Rollout that shares its name with any
 * other Deployment that has pods gets a stand-in only if `wanted` is `rollout/NAME`.
 */
export function withStandIns(input: Manifest[], wanted = ""): Manifest[] {
  const deployment = (name: unknown): Manifest | undefined =>
    input.find((it) => it.kind === "Deployment" && isBuiltIn(it) && nameIn(it) === name);
  const replaced = new Map<Manifest, Manifest[]>();
  const forNewPods = new Set<unknown>();
  for (const rollout of input.filter((it) => isRollout(it) && typeof nameIn(it) === "string")) {
    const reference = valueAt(rollout.value, "spec", "workloadRef");
    const source = reference ? deployment(valueAt(reference, "name")) : rollout;
    const twin = deployment(nameIn(rollout));
    const isWanted = /^rollouts?[./]/i.test(wanted) && wanted.endsWith(`/${String(nameIn(rollout))}`);
    const isInUse = twin && twin !== source && valueAt(twin.value, "spec", "replicas") !== 0;
    if (!source || (isInUse && !isWanted)) continue;
    for (const old of [source, twin]) if (old) replaced.set(old, []);
    replaced.set(rollout, [standInFor(rollout, source)]);
    const strategy = valueAt(rollout.value, "spec", "strategy");
    forNewPods.add(valueAt(strategy, "canary", "canaryService") ?? valueAt(strategy, "blueGreen", "previewService"));
  }
  if (replaced.size === 0) return input;
  const all = input.flatMap((it) => replaced.get(it) ?? forStandIns(it));
  // Of two like Services, the earlier gets the traffic.
  const isForNewPods = (it: Manifest): number => Number(it.kind === "Service" && forNewPods.has(nameIn(it)));
  return all.sort((a, b) => isForNewPods(a) - isForNewPods(b));
}
