import { expect, test } from "vitest";
import { hasNativeSleep } from "../manifests/wait-hooks.js";
import { patchFor, startOf } from "./setting.js";

const workload = (...hooks) => ({
  apiVersion: "apps/v1",
  kind: "StatefulSet",
  metadata: { name: "shop", namespace: "prod", labels: { a: "b" } },
  spec: {
    template: { spec: { containers: hooks.map((preStop, index) => ({ name: `c${index}`, lifecycle: { preStop } })) } },
  },
});
const exec = (...command) => ({ exec: { command } });
const hooksAfter = (object, preStopSeconds, isNative = true) =>
  patchFor(object, 0, { preStopSeconds, graceSeconds: 30 }, isNative).spec.template.spec.containers?.map(
    ({ lifecycle }) => lifecycle.preStop,
  );

test("a patch names its object, and holds nothing but the change", () => {
  expect(patchFor(workload(undefined), 0, { preStopSeconds: 8, graceSeconds: 40, minReadySeconds: 12 }, true)).toEqual({
    apiVersion: "apps/v1",
    kind: "StatefulSet",
    metadata: { name: "shop", namespace: "prod" },
    spec: {
      minReadySeconds: 12,
      template: {
        spec: {
          terminationGracePeriodSeconds: 40,
          containers: [{ name: "c0", lifecycle: { preStop: { sleep: { seconds: 8 } } } }],
        },
      },
    },
  });
});

test.each([
  ["v1.29.9", false],
  ["v1.30.0-eks-036c24b", true],
  ["v1.34.3", true],
  ["unknown", false],
])("%s has the sleep action: %s", (version, has) => expect(hasNativeSleep(version)).toBe(has));

test("an older cluster gets the program", () => {
  expect(hooksAfter(workload(undefined), 8, false)).toEqual([exec("sleep", "8")]);
});

test("a hook that only waits is replaced, or taken away", () => {
  const copied = workload(exec("/bin/sh", "-c", "sleep 15"));
  expect(startOf(copied, 0)).toMatchObject({ preStopSeconds: 15, graceSeconds: 30, canWait: true });
  expect(hooksAfter(copied, 3)).toEqual([{ exec: null, sleep: { seconds: 3 } }]);
  expect(hooksAfter(copied, 0)).toEqual([null]);
  expect(hooksAfter(workload(undefined), 0)).toBeUndefined();
});

test("a hook that does more runs after the wait, and a second tuning does not wrap it again", () => {
  const [once] = hooksAfter(workload(exec("nginx", "-s", "quit")), 5);
  expect(once).toEqual(exec("sh", "-c", 'sleep 5; exec "$@"', "sh", "nginx", "-s", "quit"));
  expect(startOf(workload(once), 0).preStopSeconds).toBe(5);
  expect(hooksAfter(workload(once), 2)).toEqual([exec("sh", "-c", 'sleep 2; exec "$@"', "sh", "nginx", "-s", "quit")]);
});

test("another container's own hook is left alone, and so is the server's when its wait stays", () => {
  expect(hooksAfter(workload(undefined, exec("/drain")), 5)).toEqual([{ sleep: { seconds: 5 } }]);
  expect(hooksAfter(workload(exec("/drain")), 0)).toBeUndefined();
});

test("an httpGet hook is left alone", () => {
  const called = workload({ httpGet: { path: "/drain", port: 80 } });
  expect(startOf(called, 0).canWait).toBe(false);
  expect(hooksAfter(called, 5)).toBeUndefined();
});

test("the other containers wait too, and keep their lead over the server", () => {
  const hooks = hooksAfter(workload({ sleep: { seconds: 5 } }, undefined, { sleep: { seconds: 25 } }), 8);
  expect(hooks.map(({ sleep }) => sleep.seconds)).toEqual([8, 8, 28]);
});
