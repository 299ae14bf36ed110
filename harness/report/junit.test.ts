import fc from "fast-check";
import { XMLParser, XMLValidator } from "fast-xml-parser";
import { expect, test } from "vitest";
import { plainLine } from "../text/plain-text.js";
import { renderJunit } from "./junit.js";
import { awkwardText, runSaying, SEEDED } from "./testing/awkward-text.js";
import { claim, failing, neverReady, passing, run, usersNginx } from "./testing/results.js";

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: "",
  trimValues: false,
  isArray: (name) => name === "testsuite" || name === "testcase",
});

function read(xml: string) {
  expect(XMLValidator.validate(xml)).toBe(true);
  const { testsuites } = parser.parse(xml);
  const cases = testsuites.testsuite.flatMap(({ testcase }) => testcase);
  return {
    testsuites,
    cases,
    colours: cases.map(({ failure, error }) => (failure ? "failure" : error ? "error" : "green")),
  };
}

test("an expected failure is green, an unexpected verdict a failure, and an inconclusive one an error", () => {
  const trials = [passing(), failing(), failing({ expected: "pass", outcome: "unexpected" }), neverReady()];
  const { testsuites, cases, colours } = read(renderJunit(run(trials, { claims: [claim()] })));
  expect(colours).toEqual(["green", "green", "failure", "error", "green"]);
  expect(testsuites).toMatchObject({ tests: "5", failures: "1", errors: "1", time: "192" });
  expect(cases[2]).toMatchObject({ classname: "matrix", name: "shell-pid1/rollout" });
  expect(cases[2].failure.message).toBe("FAIL, expected pass: 13 of 1,200 requests lost over 4 terminations");
  expect(cases[2].failure["#text"]).toMatch(
    /Causes: killed ×8[^]*Fix: command: \["node", "server.js"\][^]*npx drainlab run/,
  );
});

test("a run that did not end is not green, even if its trials are", () => {
  expect(read(renderJunit(run([passing()], { complete: false, ending: null }))).colours).toEqual(["green", "error"]);
});

test("any text gives the same well-formed cases", () => {
  const { colours } = read(renderJunit(runSaying("harmless")));
  const property = fc.property(awkwardText, fc.constantFrom("", "]]>", '"', "\uFFFF"), (start, end) => {
    const xml = renderJunit(runSaying(`a${start}${end}`));
    expect(xml).not.toMatch(/(?!\n)\p{Cc}|\uFFFF/u);
    expect(read(xml).colours).toEqual(colours);
    expect(read(xml).cases[0].classname).toBe(plainLine(`a${start}${end}`));
  });
  fc.assert(property, SEEDED);
});

test("a case has its time, and a suite the sum of its cases", () => {
  const trials = [passing({ durationMs: 61_250 }), failing({ durationMs: 100 }), neverReady()];
  const { testsuites, cases } = read(renderJunit(run(trials, { claims: [claim({ durationMs: 9000 })] })));
  expect(cases.map(({ time }) => time)).toEqual(["61.25", "0.1", "0", "9"]);
  expect(testsuites.testsuite.map(({ time }) => time)).toEqual(["61.35", "9"]);
});

test("the failure of a user's server names its PID 1, the server and the patch", () => {
  const { cases } = read(renderJunit(run([usersNginx()])));
  expect(cases[0].failure["#text"]).toMatch(
    /Server: nginx, recognised by [^]*--patch RUN_DIR\/patch.yaml[^]*PID 1: nginx: master/,
  );
});
