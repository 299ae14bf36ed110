import fc from "fast-check";
import { expect, it } from "vitest";
import { DEFAULT_STREAMS } from "../scenario/defaults.js";
import { plan, problemsOf, withVariants } from "../scenario/testing/scenario-folder.js";
import { VIAS, type Via } from "./paths.js";
import { allowedStreams, chooseStreams } from "./streams.js";
import { CONNECTIONS, type Connection } from "./trial.js";

it.each<[Via[], Connection[], string[]]>([
  [["proxy"], [], ["proxy/keep-alive"]],
  [[], ["fresh"], ["service/fresh", "ingress/fresh"]],
  [["proxy"], ["fresh"], ["proxy/fresh"]],
  [["ingress"], [], ["ingress/fresh"]],
  [[], ["keep-alive"], ["service/keep-alive", "proxy/keep-alive"]],
  [["service", "proxy"], ["fresh"], ["service/fresh", "proxy/fresh"]],
])("--via %j --connection %j gives %j", (vias, connections, expected) => {
  const streams = chooseStreams(DEFAULT_STREAMS, vias, connections);
  expect(streams.map(({ via, connection }) => `${via}/${connection}`)).toEqual(expected);
});

it("gives distinct streams that the flags allow, and never none", () => {
  const own = fc.shuffledSubarray(allowedStreams([], []), { minLength: 1 });
  fc.assert(
    fc.property(own, fc.subarray([...VIAS]), fc.subarray([...CONNECTIONS]), (streams, vias, connections) => {
      const allowed = allowedStreams(vias, connections);
      const chosen = chooseStreams(streams, vias, connections);
      expect(allowed).toEqual(expect.arrayContaining(chosen));
      expect(new Set(chosen.map((stream) => JSON.stringify(stream))).size).toBe(chosen.length);
      expect(chosen).not.toEqual([]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

it("takes ingress with keep-alive, in flags and in a file, and lags it", async () => {
  const pooled = [{ via: "ingress", connection: "keep-alive" }];
  const lagged = { streams: pooled, lag: { routeSeconds: 2 } };
  const flags = { connections: ["keep-alive"], routeLag: "2s" };
  const text = withVariants("name: a");
  expect((await plan(text, { ...flags, vias: ["ingress"] }))[0].traffic).toMatchObject(lagged);
  expect((await plan(`${text}traffic: { streams: ${JSON.stringify(pooled)} }`, flags))[0].traffic).toMatchObject(
    lagged,
  );
  expect(await problemsOf(plan(text, flags))).toEqual([expect.stringMatching(/^--route-lag: delays only the ingress/)]);
});

it("refuses the same stream twice", async () => {
  const streams = "[{ via: proxy, connection: fresh }, { connection: fresh, via: proxy }]";
  expect(await problemsOf(plan(`${withVariants("name: a")}traffic: { streams: ${streams} }`))).toEqual([
    "s.yaml:5  traffic.streams[1]: is already in the list",
  ]);
});
