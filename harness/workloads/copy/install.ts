import { createObject, type Created, type Installation } from "./objects.js";
import { awaitHooks, awaitOthers, untilReady } from "./ready.js";

/** Creates everything but the Service, and waits for everything but the workload under test. @throws NotInstalled */
export async function installCopy(install: Installation): Promise<undefined> {
  const { copy } = install;
  const unready: Created[] = [];
  for (const { part, objects } of copy.steps) {
    const created: Created[] = [];
    for (const object of objects) {
      const one = await createObject(object, install, part === "cluster-wide");
      if (one) created.push(one);
    }
    if (part === "setting" || objects.includes(copy.workload)) continue;
    if (part.endsWith("-install")) await awaitHooks(created, part, install);
    // It may need the workload, or a hook that comes after that.
    else if (await untilReady(created, false, install)) unready.push(...created);
  }
  await awaitOthers(unready, install);
}
