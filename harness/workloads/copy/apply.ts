import { patchBetween, writesOf, type Write } from "../../manifests/copy/change.js";
import type { Copy } from "../../manifests/copy/copy.js";
import type { VersionStep } from "../../model/disruptions.js";
import { podSpecOf, type KubeObject } from "../../model/kubernetes/objects.js";
import { createObject, deleteObject, patchObject, placeObject, type Created, type Installation } from "./objects.js";
import { awaitHooks, awaitOthers } from "./ready.js";

async function runHooks(hooks: KubeObject[], event: string, install: Installation): Promise<void> {
  for (const hook of hooks) {
    const runsPods = podSpecOf(hook) !== undefined;
    // It may have run at the install, or in an earlier repeat.
    if (runsPods && hook.metadata.name !== undefined) await deleteObject(hook, install, true);
    const created = await createObject(hook, install);
    if (created && runsPods) await awaitHooks([created], event, install);
  }
}

function write({ object, previous, part }: Write, from: Copy, install: Installation): Promise<Created | undefined> {
  if (!previous) return createObject(object, install, part === "cluster-wide");
  const patch = patchBetween(placeObject(previous, { ...install, copy: from }), placeObject(object, install));
  return patchObject(object, patch ?? {}, install);
}

/**
 * Applies the installation's copy over `from`, as Helm does without `--wait`.
 * It then waits for everything but the workload under test. @throws NotInstalled
 */
export async function applyCopy(from: Copy, step: VersionStep, install: Installation): Promise<undefined> {
  const { before, changed, removed, after } = writesOf(from, install.copy);
  await runHooks(before, `pre-${step}`, install);
  const others: Created[] = [];
  for (const one of changed) {
    const written = await write(one, from, install);
    if (written && one.part === "cluster-wide") await awaitOthers([written], install);
    if (written && one.part === "workload" && one.object !== install.copy.workload) others.push(written);
  }
  for (const object of removed) await deleteObject(object, install);
  await runHooks(after, `post-${step}`, install);
  await awaitOthers(others, install);
}
