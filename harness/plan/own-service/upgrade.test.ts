import { join, sep } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { writesOf } from "../../manifests/copy/change.js";
import { objectsOf } from "../../manifests/copy/copy.js";
import { service, sleeps, workload } from "../../manifests/lint/testing/manifests.js";
import { env, runner, serviceOf, setting, THEIRS, web } from "../../manifests/testing/planned.js";
import { nameOfObject } from "../../model/kubernetes/objects.js";
import { usersImagesOf } from "../../run/round/users-images.js";
import { folderWith, plan, problemsOf, withVariants } from "../../scenario/testing/scenario-folder.js";
import { planVerify } from "./verify.js";

const OLD = web({ container: { image: "web:1", lifecycle: undefined } });
const NEW = web({ container: { image: "web:2", lifecycle: sleeps(7) }, spec: { replicas: 3 } });

const annotated = (hook: string, weight = "0") => ({
  annotations: { "helm.sh/hook": hook, "helm.sh/hook-weight": weight },
});
const job = (name: string, hook: string, weight?: string) =>
  runner(name, { kind: "Job", metadata: annotated(hook, weight) });
const yamlOf = (objects: object[]) => objects.map((object) => JSON.stringify(object)).join("\n---\n");

async function upgrade(old: object[], own: object[], options = {}, given: object[] = []) {
  const folder = folderWith({ "old.yaml": yamlOf(old), "new.yaml": yamlOf(own), "with.yaml": yamlOf(given) });
  const files = { from: [join(folder, "old.yaml")], manifests: [join(folder, "new.yaml")] };
  const planning = planVerify({
    ...files,
    with: given.length > 0 ? [join(folder, "with.yaml")] : [],
    workload: "web",
    ...options,
  });
  const { trials, inputs } = await planning.catch((error) => {
    error.problems?.forEach((it, index) => (error.problems[index] = it.replaceAll(folder + sep, "")));
    throw error;
  });
  const input = inputs.ofTrials.get(trials[0].id);
  const named = ({ before, changed, removed, after }) => ({
    before: before.map(nameOfObject),
    changed: changed.map(({ object }) => nameOfObject(object)),
    removed: removed.map(nameOfObject),
    after: after.map(nameOfObject),
  });
  return {
    trials,
    inputs,
    input,
    notes: trials[0].workload.notes.join("\n"),
    installed: input.old.steps.flatMap(({ objects }) => objects.map(nameOfObject)),
    forward: named(writesOf(input.old, input.copy)),
    back: named(writesOf(input.copy, input.old)),
  };
}

describe("the trials", () => {
  test("are an upgrade with both versions' settings and images, and a drain of the new version", async () => {
    const { trials, inputs, input } = await upgrade(OLD, NEW);
    expect(trials).toMatchObject([
      {
        disruption: "upgrade",
        settings: { replicas: 3, preStop: { sleep: 7 } },
        oldSettings: { replicas: 2, preStop: null },
      },
      { disruption: "drain", settings: { replicas: 3 } },
    ]);
    expect([trials[1].oldSettings, inputs.ofTrials.get(trials[1].id).old]).toEqual([undefined, undefined]);
    expect(usersImagesOf(trials[0], input).map(({ reference }) => reference)).toEqual(["web:1", "web:2"]);
  });

  test("give both versions --replicas, and have a rate that reaches every pod of the larger one", async () => {
    const many = web({ spec: { replicas: 8 } });
    expect((await upgrade(many, NEW)).trials[0].traffic.rate).toBe(20);
    expect((await upgrade(many, NEW, { replicas: 1 })).trials[0]).toMatchObject({
      settings: { replicas: 1 },
      oldSettings: { replicas: 1 },
    });
  });

  test("keep the old version's Secrets out of the record", async () => {
    const secret = setting("Secret", "key", { stringData: { key: "marker-of-the-old-one" } });
    expect((await upgrade([...OLD, secret], NEW)).inputs.secrets).toContain("marker-of-the-old-one");
  });
});

describe("hooks", () => {
  const old = [...OLD, job("seed", "pre-install"), job("migrate", "pre-upgrade"), job("undo", "pre-rollback")];
  const account = { ...setting("ServiceAccount", "z"), metadata: { name: "z", ...annotated("pre-upgrade", "9") } };
  const own = [
    ...NEW,
    job("migrate", "pre-install,pre-upgrade", "5"),
    job("backup", "pre-upgrade", "-1"),
    job("warm", "post-upgrade"),
    job("new-undo", "post-rollback"),
    job("smoke", "test"),
    account,
  ];

  test("are the old version's at the install and the rollback, and the new one's at the upgrade", async () => {
    const { installed, forward, back, notes } = await upgrade(old, own, {}, [
      job("of-with", "pre-upgrade,pre-install"),
    ]);
    expect(installed).toEqual(["job/of-with", "job/seed", "deployment/web"]);
    expect(forward).toEqual({
      before: ["serviceaccount/z", "job/backup", "job/migrate"],
      changed: ["deployment/web"],
      removed: [],
      after: ["job/warm"],
    });
    expect(back).toEqual({ before: ["job/undo"], changed: ["deployment/web"], removed: [], after: [] });
    expect(notes).toContain("job/migrate; changes deployment/web; runs the post-upgrade hooks job/warm");
  });

  test("run on the user's cluster only if they are included, and then not at the old version's install", async () => {
    expect((await upgrade(old, own, THEIRS)).forward).toMatchObject({ before: ["serviceaccount/z"], after: [] });
    const { installed, forward } = await upgrade(old, own, { ...THEIRS, include: ["job/migrate", "job/warm"] });
    expect(installed).toEqual(["deployment/web"]);
    expect(forward).toMatchObject({ before: ["serviceaccount/z", "job/migrate"], after: ["job/warm"] });
  });
});

describe("an object that the other version lacks", () => {
  test("is deleted, unless Helm keeps it or it is a claim", async () => {
    const kept = {
      ...setting("ConfigMap", "kept"),
      metadata: { name: "kept", annotations: { "helm.sh/resource-policy": "keep" } },
    };
    const claim = setting("PersistentVolumeClaim", "data", { spec: {} });
    const { forward } = await upgrade([...OLD, setting("ConfigMap", "gone"), kept, claim], NEW);
    expect(forward.removed).toEqual(["configmap/gone"]);
  });

  test("is not one that the new version has and merely does not need", async () => {
    const cache = [runner("cache"), serviceOf("cache")];
    const old = web({ container: env({ CACHE: "cache:5000" }) });
    const { installed, forward } = await upgrade([...old, ...cache], [...NEW, ...cache]);
    expect(installed).toContain("deployment/cache");
    expect(forward.removed).toEqual([]);
  });

  test("can be named by --exclude", async () => {
    const { installed } = await upgrade([...OLD, setting("ConfigMap", "gone")], NEW, { exclude: ["cm/gone"] });
    expect(installed).toEqual(["deployment/web"]);
  });
});

test("the writes turn each version's objects into the other's, and touch nothing that is alike", async () => {
  const maps = fc.dictionary(fc.constantFrom("a", "b", "c", "d"), fc.constantFrom("1", "2"));
  const objects = (values: Record<string, string>) =>
    Object.entries(values).map(([name, value]) => setting("ConfigMap", name, { data: { value } }));
  const stateOf = (copy) => new Map(objectsOf(copy).map((it) => [nameOfObject(it), it]));
  const property = fc.asyncProperty(maps, maps, async (before, after) => {
    const { input } = await upgrade([...OLD, ...objects(before)], [...NEW, ...objects(after)]);
    for (const [from, to] of [
      [input.old, input.copy],
      [input.copy, input.old],
    ]) {
      const state = stateOf(from);
      const { changed, removed } = writesOf(from, to);
      for (const { object } of changed) {
        expect(state.get(nameOfObject(object))).not.toEqual(object);
        state.set(nameOfObject(object), object);
      }
      for (const object of removed) state.delete(nameOfObject(object));
      expect(state).toEqual(stateOf(to));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

describe("before anything starts", () => {
  const renamed = [workload({ metadata: { name: "shop" } }), service([{ port: 80 }])];
  const onDelete = (image: string) =>
    web({ kind: "StatefulSet", container: { image }, spec: { updateStrategy: { type: "OnDelete" } } });

  test.each([
    ["the same pod template", OLD, OLD, {}, /^--from: deployment\/web has the same pod template in both versions/],
    ["another name", renamed, NEW, {}, /^--from: there is no workload "deployment\/web"/],
    ["another selector", web({ spec: { selector: { matchLabels: { app: "web" } } } }), NEW, {}, /another selector/],
    [
      "another port",
      [OLD[0], service([{ port: 81, targetPort: 80 }])],
      NEW,
      {},
      /port 81 of service\/web in the old version/,
    ],
    ["pods that are not replaced", onDelete("web:1"), onDelete("web:2"), {}, /updateStrategy/],
    ["no upgrade", OLD, NEW, { disruptions: ["rollout"] }, /^--from: is for an upgrade/],
    ["no old version", OLD, NEW, { from: undefined, disruptions: ["upgrade"] }, /^--disruption: .*--from OLD/],
    ["a rollback alone", OLD, NEW, { disruptions: ["rollback"] }, /expected upgrade or upgrade\+rollback/],
    ["another chain", OLD, NEW, { disruptions: ["upgrade+drain"] }, /expected upgrade or upgrade\+rollback/],
  ])("it refuses %s", async (_, old, own, options, message) => {
    expect(await problemsOf(upgrade(old, own, options))).toEqual([expect.stringMatching(message)]);
  });

  test("a scenario is told where an upgrade is tested", async () => {
    expect(await problemsOf(plan(`${withVariants("name: a")}disruptions: [upgrade]`))).toEqual([
      expect.stringMatching(/^s\.yaml:5 .*drainlab verify --from OLD -f NEW/),
    ]);
  });
});
