import { expect, test } from "vitest";
import { judge, record } from "../testing/record.js";
import { trialOf } from "../testing/script.js";

function untested(urlLeadsThrough?: string) {
  const { traffic } = trialOf();
  const streams = [{ via: "url", connection: "fresh" } as const, traffic.streams[1]];
  const workload = { name: "service/checkout", notes: [], lint: [], urlLeadsThrough };
  const { proof } = judge(record({ trial: { workload, traffic: { ...traffic, streams } } }));
  return proof.untested.filter((phrase) => phrase.includes("ingress"));
}

test("a pass covers the user's ingress only where --url is shown to lead to the pods", () => {
  expect(untested()).toEqual([expect.stringContaining("nothing shows that --url leads to these pods")]);
  expect(untested("ingress/shop")).toEqual([]);
});
