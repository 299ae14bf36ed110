import { existsSync } from "node:fs";
import { Command, Option } from "commander";
import fc from "fast-check";
import { expect, test } from "vitest";
import { machineWith } from "../testing/stand-ins.js";
import * as groups from "./options.js";
import { refuseDroppedValues } from "./repeated-options.js";

function parse(words: string[], more = (command) => command) {
  const { manifests, trials, retry, results, traffic, yourCluster, consent, ourCluster } = groups;
  const program = new Command().exitOverride().configureOutput({ writeErr: () => undefined });
  const command = program.command("outer").command("inner");
  groups.withGroups(command, manifests, trials, retry, results, traffic, yourCluster, consent, ourCluster, more);
  refuseDroppedValues(program);
  program.parse(["outer", "inner", "-f", "k8s", ...words], { from: "user" });
  return command;
}

test("every shared option keeps both of two values, or refuses the second", () => {
  const options = parse([]).options.filter(({ required }) => required);
  const refused = options.filter((option) => {
    const isLabels = option.flags.includes("<labels>");
    const [first, second] = option.argChoices ?? (isLabels ? ["a=11", "b=22"] : ["11", "22"]);
    let value;
    try {
      value = JSON.stringify(parse([option.long, first, `${option.long}=${second}`]).opts()[option.attributeName()]);
    } catch (error) {
      if (error.code === "commander.invalidArgument") return false;
      expect(error.message).toContain(`${option.long}: is given more than once`);
      return true;
    }
    expect(value, option.long).toMatch(/11.*22/);
    return false;
  });
  expect(refused.map(({ long }) => long)).toEqual(expect.arrayContaining(["--workload", "--path", "--slow-path"]));
  expect(refused.filter(({ description }) => description.includes("repeatable"))).toEqual([]);
});

test("a value is refused exactly when it would replace another", () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom("/a", "/b", ""), { minLength: 1, maxLength: 4 }), (paths) => {
      const read = () => parse(paths.flatMap((path) => ["--path", path])).opts().path;
      if (new Set(paths).size > 1) expect(read).toThrow("traffic.requests");
      else expect(read()).toBe(paths[0]);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test.each([
  [["-H", "X-Key: marker-1", "--header", "x-key: marker-2"], "--header: x-key is given more than once"],
  [["--probe-labels", "a=marker-1", "--probe-labels", "b=1,a=marker-2"], "--probe-labels: a is given more than once"],
  [["--probe-node-selector", "a=marker-1,a=marker-2"], "--probe-node-selector: a is given more than once"],
  [["--body", "marker-1", "--body", "marker-2"], "--body: is given more than once"],
  [["--split", "marker-1,a", "--split", "marker-2"], "--split: is given more than once"],
  [["--colour", "--no-colour"], "--no-colour: is given more than once"],
])("%j is refused, with no value repeated", (words, message) => {
  const more = (command) =>
    command
      .option("--split <list>", "", (text) => text.split(","))
      .option("--colour")
      .option("--no-colour");
  expect(() => parse(words, more)).toThrow(message);
  expect(() => parse(words, more)).not.toThrow("marker");
});

test("a default may be replaced, and a switch or a header repeated", () => {
  const more = (command) => command.addOption(new Option("--level <n>").default("1"));
  const words = ["--level", "2", "--json", "--json", "-H", "A: 1", "-H", "B: 1", "-H", "A: 1"];
  expect(parse(words, more).opts()).toMatchObject({ level: "2", json: true, header: ["A: 1", "B: 1", "A: 1"] });
});

test.each([
  ["--workload", ["verify", "-f", "k8s", "--workload", "a", "--workload", "b"]],
  ["--namespace", ["explain", "-n", "a", "--namespace", "b"]],
  ["--fail-on", ["lint", "k8s", "--fail-on", "info", "--fail-on", "never"]],
  ["--workers", ["cluster", "up", "--workers", "3", "--workers", "4"]],
])("a second %s is exit 2, before anything starts", async (flag, args) => {
  const { call, home } = machineWith();
  const { exitCode, stderr } = await call(...args);
  expect([exitCode, existsSync(home)]).toEqual([2, false]);
  expect(stderr).toMatch(new RegExp(`^${flag}: is given more than once.*$`));
});
