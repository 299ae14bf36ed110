import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { describe, expect, test } from "vitest";
import { CLAIMS } from "../../scenarios/claims/table.js";
import { casesOf } from "./testing/cases.js";
import { finished, judged } from "./testing/record.js";

test("the table lists every file of scenarios/claims once, by its id", async () => {
  const files = readdirSync(new URL("../../scenarios/claims", import.meta.url), { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".ts"))
    .filter((file) => file !== "table.ts" && file !== "kit.ts");
  expect(CLAIMS.map(({ id }) => `${id}.ts`).sort()).toEqual(files.map((file) => basename(file)).sort());
  for (const file of files) {
    const claim = CLAIMS.find(({ id }) => id === basename(file, ".ts"));
    expect((await import(/* @vite-ignore */ `../../scenarios/claims/${file}`)).default).toBe(claim);
  }
});

describe.each(CLAIMS.map((claim) => [claim.id, claim] as const))("%s", (id, claim) => {
  test("has a case for each answer", () => {
    expect(new Set(casesOf(id).map(({ holds }) => holds))).toEqual(new Set([true, false, null]));
  });

  test.each(casesOf(id))("is $holds when $what, however far apart the clocks are", ({ lines, holds }) => {
    const result = judged(claim, finished(lines));
    expect(result.holds, result.evidence).toBe(holds);
    expect(result.evidence).not.toMatch(/undefined|NaN|∞/);
    for (const offsetMs of [-900_000, 900_000])
      expect(judged(claim, finished(lines, offsetMs), { offsetMs })).toEqual(result);
  });

  test("is null when nothing was recorded", () => {
    expect(judged(claim, finished([]))).toMatchObject({
      holds: null,
      evidence: expect.stringContaining("does not show"),
    });
  });
});
