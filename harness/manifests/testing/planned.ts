import { join } from "node:path";
import { Problems } from "../../input/problems.js";
import { nameOfObject } from "../../model/kubernetes/objects.js";
import { inputsOf } from "../../plan/inputs.js";
import { planningOf, readUserWorkload } from "../../plan/own-service/user-workload.js";
import { folderWith } from "../../scenario/testing/scenario-folder.js";
import { objectsOf, type Copy } from "../copy/copy.js";
import { moveTo } from "../copy/move.js";
import { other, service, workload } from "../lint/testing/manifests.js";

export const THEIRS = { context: "staging" };

/** The workload under test, and its Service. */
export const web = (parts = {}) => [workload(parts), service([{ port: 80 }])];

export const env = (values: Record<string, string>) => ({
  env: Object.entries(values).map(([name, value]) => ({ name, value })),
});

export const setting = (kind: string, name: string, fields = {}) => ({
  apiVersion: "v1",
  kind,
  metadata: { name },
  ...fields,
});

export function runner(name: string, { kind = "Deployment", metadata = {}, pod = {}, container = {} } = {}) {
  const template = { metadata: { labels: { app: name } }, spec: { containers: [{ name, ...container }], ...pod } };
  return workload({ kind, metadata: { name, ...metadata }, spec: { template } });
}

export const serviceOf = (name: string, port = {}, metadata = {}) =>
  other("Service", { selector: { app: name }, ports: [{ port: 5000, ...port }] }, { name, ...metadata });

interface Options {
  context?: string;
  include?: string[];
  exclude?: string[];
  allow?: string[];
  given?: object[];
}

/** The copy of `deployment/web`, with its objects as they would go into the namespace `trial`. @throws InputError */
export async function planned(objects: object[], { context, include = [], exclude = [], ...rest }: Options = {}) {
  const yamlOf = (own: object[]) => own.map((object) => JSON.stringify(object)).join("\n---\n");
  const folder = folderWith({ "in.yaml": yamlOf(objects), "with.yaml": yamlOf(rest.given ?? []) });
  const problems = new Problems();
  const blame = (key: string, message: string) => void problems.about(`--${key}`, message);
  const options = {
    manifests: [join(folder, "in.yaml")],
    with: rest.given ? [join(folder, "with.yaml")] : [],
    name: "deployment/web",
    include,
    exclude,
    blame,
  };
  const { egress } = await inputsOf({ allowEgress: rest.allow }, problems);
  const source = await readUserWorkload(options, planningOf({ context }, {}, egress, problems));
  const variant = await source?.makeVariant({}, [], (message) => blame("patch", message));
  problems.throwIfAny();
  const copy = variant?.copy as Copy;
  const made = new Map(objectsOf(copy).map((it) => [nameOfObject(it), moveTo("trial", it, copy)]));
  return {
    copy,
    made,
    names: [...made.keys()],
    notes: copy.notes.join("\n"),
    text: JSON.stringify([...made.values()]),
  };
}
