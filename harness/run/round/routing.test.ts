import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { NEVER } from "../../basics/wait.js";
import { beginRouting } from "./routing.js";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const at = (pod) => ({ pod, host: pod, port: 80 });

function begin(lag) {
  const route = (address, ready = true) => ({ pod: address, address, port: 80, ready, terminating: !ready });
  const view = { routes: [route("old")], onEndpoints: () => undefined };
  const tell = vi.fn(() => Promise.resolve([]));
  const routing = beginRouting(
    { probes: { callAll: tell }, signal: NEVER },
    { key: "t1", view, isUsers: true, trial: { traffic: { lag } } },
  );
  function replace() {
    view.routes = [route("old", false), route("new")];
    view.onEndpoints();
  }
  return { routing, view, replace, told: () => tell.mock.lastCall.slice(2) };
}

test("with no lag, a change is passed on at once", () => {
  const { replace, told } = begin(undefined);
  replace();
  expect(told()[0]).toEqual(["new:80"]);
});

test("the lag delays the addresses, but not the list of stopping pods", () => {
  const { replace, told } = begin({ routeSeconds: 6, registerSeconds: 2 });
  replace();
  expect(told()).toEqual([["old:80"], { serving: [at("new")], stopping: [at("old")] }]);
  vi.advanceTimersByTime(6000);
  expect(told()[0]).toEqual([]);
  vi.advanceTimersByTime(2000);
  expect(told()[0]).toEqual(["new:80"]);
});

test("a pod that is expected to stop is listed as stopping, even after its endpoint has gone", async () => {
  const { routing, view, told } = begin(undefined);
  await routing.expectStop(["old"]);
  expect(told()).toEqual([["old:80"], { serving: [], stopping: [at("old")] }]);
  view.routes = [];
  view.onEndpoints();
  expect(told()).toEqual([[], { serving: [], stopping: [at("old")] }]);
});

test("a change of one repeat never reaches the next", () => {
  const { routing, replace, told } = begin({ routeSeconds: 6, registerSeconds: 0 });
  replace();
  routing.end();
  vi.advanceTimersByTime(10_000);
  expect(told()[0]).toEqual(["old:80"]);
});
