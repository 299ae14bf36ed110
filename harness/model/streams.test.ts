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
  [["service", "proxy"], ["fresh"], ["service/fresh", "proxy/fresh"]],
])("--via %j --connection %j gives %j", (vias, connections, expected) => {
  const streams = chooseStreams(DEFAULT_STREAMS, vias, connections);
  expect(streams.map(({ via, connection }) => `${via}/${connection}`)).toEqual(expected);
});

it("gives distinct streams that the flags allow, and some whenever they allow any", () => {
  const own = fc.shuffledSubarray(allowedStreams([], []), { minLength: 1 });
  fc.assert(
    fc.property(own, fc.subarray([...VIAS]), fc.subarray([...CONNECTIONS]), (streams, vias, connections) => {
      const allowed = allowedStreams(vias, connections);
      const chosen = chooseStreams(streams, vias, connections);
      expect(allowed).toEqual(expect.arrayContaining(chosen));
      expect(new Set(chosen.map((stream) => JSON.stringify(stream))).size).toBe(chosen.length);
      expect(chosen.length > 0).toBe(allowed.length > 0);
    }),
    { seed: 1, numRuns: 300 },
  );
});

it("refuses ingress with keep-alive, in flags and in a file", async () => {
  const text = `${withVariants("name: a")}traffic: { streams: [{ via: ingress, connection: keep-alive }] }`;
  expect(await problemsOf(plan(text, { vias: ["ingress"], connections: ["keep-alive"] }))).toEqual([
    expect.stringMatching(/^--via and --connection: .*nginx keeps no connections/),
    expect.stringMatching(/^s\.yaml:5 {2}traffic\.streams\[0\]: .*nginx keeps no connections/),
  ]);
});

it("refuses the same stream twice", async () => {
  const streams = "[{ via: proxy, connection: fresh }, { connection: fresh, via: proxy }]";
  expect(await problemsOf(plan(`${withVariants("name: a")}traffic: { streams: ${streams} }`))).toEqual([
    "s.yaml:5  traffic.streams[1]: is already in the list",
  ]);
});
