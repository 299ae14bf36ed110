import { expect } from "vitest";
import { drainlabHome } from "../cluster/host/context.js";
import { readJournal } from "../cluster/journal/journal.js";
import { folderOfState, readState } from "../cluster/state.js";
import { kubectl, namespacesOfRuns, succeed } from "./drainlab.js";

export async function engine(...args: string[]) {
  const { engine } = await readState(drainlabHome());
  return succeed(["cluster", "exec", "--", engine.client, ...args]);
}

export const journal = async () => readJournal({ folder: folderOfState(await readState(drainlabHome())) });

const nodes = async () => JSON.parse(await kubectl("get", "nodes", "--output=json")).items;

/** The one that node disruptions befall. */
export const victimNode = async (): Promise<string> => (await nodes()).at(-1).metadata.name;

export async function expectRestored() {
  for (const { metadata, spec, status } of await nodes()) {
    const seen = {
      container: await engine(
        "inspect",
        "--format",
        "{{.State.Running}} {{.HostConfig.RestartPolicy.Name}}",
        metadata.name,
      ),
      ready: status.conditions.find(({ type }) => type === "Ready").status,
      unschedulable: spec.unschedulable ?? false,
      taints: (spec.taints ?? []).filter(({ key }) => !key.endsWith("/control-plane")),
    };
    expect(seen, metadata.name).toEqual({
      container: "true on-failure",
      ready: "True",
      unschedulable: false,
      taints: [],
    });
  }
  expect(await namespacesOfRuns()).toEqual({});
  expect(await journal()).toEqual([]);
}
