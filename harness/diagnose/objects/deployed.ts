/** What the user's manifests say of how each workload's pods stop. */
import { groupBy } from "../../basics/tally.js";
import type { Problems } from "../../input/problems.js";
import { delayOf, hookOf } from "../../manifests/lint/containers/hook.js";
import { runningContainersOf, type Running } from "../../manifests/lint/containers/running.js";
import { graceOf } from "../../manifests/lint/grace.js";
import { lint } from "../../manifests/lint/lint.js";
import { neighboursOf } from "../../manifests/lint/neighbours.js";
import { strategyOf } from "../../manifests/lint/strategies.js";
import { targetsOf } from "../../manifests/pick/entrance.js";
import { isBehind, pickServiceTarget } from "../../manifests/pick/port.js";
import { isNamed, shownNameOf, testableIn } from "../../manifests/pick/workload.js";
import { inventoryOf, nameOf, type Inventory, type Workload } from "../../manifests/read/inventory.js";
import type { Manifest } from "../../manifests/read/read.js";
import { secretsIn } from "../../manifests/read/secrets.js";
import { replicasOf, serves, servicesOf } from "../../manifests/relations.js";
import type { LintFinding } from "../../model/lint-finding.js";
import { redactorFor } from "../../secrets/redact.js";
import { show, suggest } from "../../text/wording.js";

export interface Deployed {
  /** Such as `deployment/checkout`. */
  shownName: string;
  workload: Workload;
  /** Whether another workload has its name. A scenario can name only one of them. */
  hasTwin: boolean;
  /** The names by which a gateway may know it: its own, and those of its Services. */
  names: string[];
  /** The container that serves, and its port. */
  container: Running["container"];
  port: string | undefined;
  replicas: number;
  graceSeconds: number;
  /** The least time that its hook takes, and how long the hook delays the server's stop, if that is known. */
  hookSeconds: number;
  delaySeconds: number | undefined;
  /** Whether it has no hook, or one that only waits. */
  hookOnlyWaits: boolean;
  /** Whether a rollout keeps each old pod until a new one is ready. */
  waitsForNew: boolean;
  findings: LintFinding[];
}

function deployedOf(
  workload: Workload,
  inventory: Inventory,
  input: Manifest[],
  findings: LintFinding[],
): Omit<Deployed, "hasTwin"> {
  const services = servicesOf(workload, inventory);
  const picked = pickServiceTarget(targetsOf(workload, services, input), undefined, undefined);
  const target = "refusal" in picked ? undefined : picked;
  const containers = runningContainersOf(workload).filter(({ isSidecar }) => !isSidecar);
  const [first] = containers as [Running];
  const running = containers.find(({ container }) => target && isBehind(target, container)) ?? first;
  const hook = hookOf(running, inventory);
  const replicas = replicasOf(workload, inventory)?.least ?? 1;
  return {
    shownName: shownNameOf(workload),
    workload,
    names: [workload.name, ...services.map(({ name }) => name)],
    container: running.container,
    port: target?.target,
    replicas,
    graceSeconds: graceOf(workload),
    hookSeconds: hook?.seconds ?? 0,
    delaySeconds: delayOf(hook),
    hookOnlyWaits: (hook?.steps ?? []).every(({ kind }) => kind === "sleep"),
    waitsForNew: strategyOf(workload)?.waitsForNew(replicas) ?? false,
    findings,
  };
}

/** The workloads that can be behind a gateway, or the one that `--workload` names. */
export function deployedIn(input: Manifest[], wanted: string | undefined, problems: Problems): Deployed[] {
  const inventory = inventoryOf(input, problems);
  const redact = redactorFor(secretsIn(input));
  const findings = lint(inventory, [], problems).findings.map((it) => ({
    ...it,
    message: redact(it.message),
    fix: redact(it.fix),
  }));
  problems.throwIfAny();
  const all = testableIn(inventory);
  const serving = all.filter((it) => serves(it, neighboursOf(it, inventory)));
  const picked = wanted ? all.filter((it) => isNamed(it, wanted)) : serving.length > 0 ? serving : all;
  if (all.length === 0) problems.about("-f", "there is no Deployment, StatefulSet, DaemonSet or Argo Rollout in it");
  else if (wanted && picked.length === 0)
    problems.about("--workload", `there is no workload ${show(wanted)}${suggest(wanted, all.map(shownNameOf))}`);
  const routes = input.filter(({ kind }) => kind === "Ingress" || kind.endsWith("Route"));
  const [byName, ownFindings] = [groupBy(all, nameOf), groupBy(findings, ({ workload }) => workload)];
  return picked.map((workload) => {
    const hasTwin = byName.get(nameOf(workload))?.length !== 1;
    // A finding names its workload without the namespace.
    const own = hasTwin ? [] : (ownFindings.get(nameOf(workload)) ?? []);
    return { ...deployedOf(workload, neighboursOf(workload, inventory), routes, own), hasTwin };
  });
}
