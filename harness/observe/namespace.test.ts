import { describe, expect, test } from "vitest";
import { sleep } from "../basics/wait.js";
import { command } from "../disruption/command/command.js";
import { watchObjects } from "../kube/watch/watch.js";
import { isReady } from "../model/kubernetes/object-status.js";
import { noControlPlane, useControlPlane } from "../testing/control-plane.js";
import { HASH, openShop, until } from "./testing/shop.js";

describe.skipIf(noControlPlane)("on a real API server", { timeout: 240_000 }, () => {
  const plane = useControlPlane({ users: ["reader"] });

  async function servedBy(context, selector?) {
    const shop = await openShop(plane, context);
    await shop.addPod("old", "one", { app: "checkout", [HASH]: "one", colour: "blue" });
    await shop.routeTo("old");
    const view = await shop.observe(selector);
    await view.catchUp(shop.signal);
    const routed = () => view.routes.map(({ pod }) => view.pods.get(pod)?.metadata.name).join();
    const gaps = () => shop.recorded("gap").map(({ detail }) => detail);
    return { ...shop, view, routed, gaps };
  }

  /** A bare watch of pods, which is quick to renew and to give up. */
  async function watchPods(shop) {
    const [names, gaps] = [new Set(), []];
    const watcher = {
      renewSeconds: 1,
      giveUpSeconds: 2,
      onChange: ({ metadata }) => void names.add(metadata.name),
      onGap: (detail) => void gaps.push(detail),
    };
    return { names, gaps, watch: await watchObjects(shop.link.api, `${shop.core}/pods`, watcher, shop.signal) };
  }

  /** Has `watch` wait for a command that ends when it has done `act`. */
  function settle({ view, recorder, signal }, act = async () => {}) {
    const watched = {
      also: [],
      durationSeconds: 0,
      timeoutSeconds: 120,
      command: { start: () => act().then(() => 0) },
    };
    const target = {
      cluster: {},
      trial: { settings: { replicas: 1 } },
      input: { kind: "live", watched },
      view,
      recorder,
      signal,
    };
    const settled = command.settled(target as never, []);
    // Longer than the calm that it waits for.
    return { settled, isWaiting: () => Promise.race([settled, sleep(2600).then(() => true)]) };
  }

  describe.concurrent("side by side", () => {
    test("a watch that is refused with a 401 reports a gap, and recovers once it is let in", async (context) => {
      const shop = await openShop(plane, context);
      const { names, gaps, watch } = await watchPods(shop);
      shop.link.spoilToken();
      await until(() => gaps.length > 0);
      expect(gaps).toEqual([expect.stringMatching(/pods saw nothing for .*401.* given up on/)]);
      expect(watch.health()).toBe("lost");
      await shop.addPod("new", "two");
      shop.link.mendToken();
      await until(() => names.has("new"));
    });

    test("a watch whose user may list but not watch also reports a gap and recovers", async (context) => {
      const shop = await openShop(plane, context, "reader");
      const rbac = {
        apiVersion: "rbac.authorization.k8s.io/v1",
        metadata: { name: "list", namespace: shop.namespace },
      };
      await plane.apply([
        { ...rbac, kind: "Role", rules: [{ apiGroups: [""], resources: ["pods"], verbs: ["list"] }] },
        {
          ...rbac,
          kind: "RoleBinding",
          roleRef: { kind: "Role", name: "list" },
          subjects: [{ kind: "User", name: "reader" }],
        },
      ]);
      await until(() => shop.link.api.core.listNamespacedPod({ namespace: shop.namespace }).catch(() => false));
      const { gaps, watch } = await watchPods(shop);
      await watch.catchUp(shop.signal);
      expect(gaps).toEqual([expect.stringMatching(/403.*cannot watch resource "pods"/)]);
    });

    test("a connection that dies in silence is replaced, and what it missed is a gap", async (context) => {
      const shop = await openShop(plane, context);
      const { names, gaps } = await watchPods(shop);
      await sleep(500);
      shop.link.mute();
      await shop.addPod("new", "two");
      shop.link.up();
      await until(() => names.has("new") && gaps.length > 0);
      expect(gaps).toEqual([expect.stringMatching(/went silent|did not answer/)]);
    });

    test("catching up at a trial's end finds the event that a dead connection missed", async (context) => {
      const shop = await servedBy(context);
      shop.link.mute();
      await Promise.all([shop.addEvent("old", "FailedPreStopHook", "PreStopHook failed"), sleep(1000)]);
      shop.link.up();
      await shop.view.catchUp(shop.signal);
      expect(shop.recorded("event")).toMatchObject([{ reason: "FailedPreStopHook" }]);
      expect(shop.gaps()).toEqual([expect.stringMatching(/events saw nothing.*missed changes/)]);
    });

    test("routes that changed while the network was down are recorded as missed, and others' pods are not", async (context) => {
      const shop = await servedBy(context);
      shop.link.down();
      await Promise.all([shop.routeTo(), shop.addPod("stranger", "other", { app: "mail" }), sleep(3500)]);
      expect(shop.view.watchHealth()).toBe("interrupted");
      shop.link.up();
      await shop.view.catchUp(shop.signal);
      expect(shop.routed()).toBe("");
      expect(shop.recorded("sighted").filter(({ missed }) => missed)).toMatchObject([{ watch: "endpointslices" }]);
      expect(shop.gaps()).toEqual([expect.stringContaining("endpointslices saw nothing")]);
    });

    test("watch follows Argo Rollouts until the pods that the selector has left are gone", async (context) => {
      const shop = await servedBy(context, { app: "checkout", [HASH]: "one" });
      const { settled, isWaiting } = settle(shop, async () => {
        await shop.addPod("new", "two");
        await until(() => shop.view.otherRevisions().length > 0);
      });
      await until(() => shop.view.otherRevisions().some(isReady));
      expect(await isWaiting()).toBe(true);
      await shop.routeTo("new");
      await until(() => shop.routed() === "new");
      expect(await isWaiting()).toBe(true);
      await shop.deletePod("old");
      expect(await settled).toEqual({ outcome: "settled" });
    });

    test("a Deployment's pods that the selector has left, and that nothing stops, leave it unfinished", async (context) => {
      const shop = await servedBy(context, { colour: "blue" });
      await plane.call("PATCH", `${shop.core}/pods/old`, { metadata: { labels: { "pod-template-hash": "one" } } });
      shop.view.controllers.set("blue", {
        metadata: { name: "checkout" },
        spec: { replicas: 1 },
        status: { updatedReplicas: 1 },
      });
      await shop.addPod("new", "two", { colour: "green" });
      await shop.routeTo("new");
      await until(
        () => shop.routed() === "new" && shop.view.pods.get(shop.uids.get("old")).metadata.labels["pod-template-hash"],
      );
      expect(await settle(shop).settled).toMatchObject({
        outcome: "unfinished",
        detail: expect.stringContaining("no longer selects 1 old pod (old)"),
      });
    });

    test("watch waits for a pod that its node's shutdown is stopping", async (context) => {
      const shop = await servedBy(context);
      await shop.addEvent("old", "Killing", "Stopping container app");
      await until(() => shop.recorded("event").length > 0);
      const { settled, isWaiting } = settle(shop);
      expect(await isWaiting()).toBe(true);
      await shop.setStatus("old", { phase: "Failed", reason: "Terminated" });
      expect(await settled).toEqual({ outcome: "settled" });
    });
  });

  test("the watches come back after 10 s with no API server, and with nothing missed there is no gap", async (context) => {
    const shop = await servedBy(context);
    await plane.stopApiServer();
    await sleep(10_000);
    await plane.startApiServer();
    await until(() => shop.view.watchHealth() === "healthy");
    await shop.view.catchUp(shop.signal);
    await shop.addPod("new", "two");
    await shop.routeTo("new");
    await until(() => shop.routed() === "new");
    expect(shop.recorded("blind").map(({ watch }) => watch)).toEqual(
      expect.arrayContaining(["pods", "endpointslices"]),
    );
    expect(shop.gaps().filter((detail) => detail.includes("missed changes"))).toEqual([]);
  });
});
