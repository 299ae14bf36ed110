import { expect, it } from "vitest";
import { HEAD, plan, problemsOf, withVariants } from "../../scenario/testing/scenario-folder.js";

const text = withVariants("name: a\n    about: “Café” closes.\n    set:\n      grace: 8s");
const utf16 = Buffer.from(`\ufeff${text}`, "utf16le");
const json = { formatVersion: 1, name: "s", variants: [{ name: "a", about: "“Café” closes.", set: { grace: 8 } }] };

it.each([
  ["a BOM", `\ufeff${text}`],
  ["CRLF", text.replaceAll("\n", "\r\n")],
  ["CR", text.replaceAll("\n", "\r")],
  ["UTF-16LE", utf16],
  ["UTF-16BE", Buffer.from(utf16).swap16()],
  ["empty documents", `---\n# none\n---\n${text}---\n`],
  ["a YAML 1.1 directive", `%YAML 1.1\n---\n${text}`],
  ["JSON with tabs", JSON.stringify({ $schema: "scenario.schema.json", ...json }, null, "\t")],
])("reads a file with %s", async (_, content) => {
  expect(await plan({ "s.yaml": content })).toMatchObject([{ about: "“Café” closes.", settings: { graceSeconds: 8 } }]);
});

it("merges with <<, where a map's own keys win, and then the earlier source", async () => {
  const trials = await plan(
    withVariants(
      "{ name: a, set: &a { grace: 1, replicas: 1 } }",
      "{ name: b, set: &b { grace: 2, replicas: 2, pid1: npm } }",
      "{ name: c, set: { grace: 3, <<: [*a, *b] } }",
    ),
  );
  expect(trials[2]?.settings).toMatchObject({ graceSeconds: 3, replicas: 1, pid1: "npm" });
});

it.each([
  ["", "s.yaml: there is no scenario in it"],
  ["---\n# none\n---\n", "s.yaml: there is no scenario in it"],
  [`${HEAD}variants:\n\t- name: a\n`, "s.yaml:4  not valid YAML: it is indented with a tab"],
  [withVariants("name: a\n    name: b"), "s.yaml:5  variants[0].name: is given twice; the first is on line 4"],
  [withVariants("name: a\n    about: why: because"), "s.yaml:5  not valid YAML: check the indentation, and put quotes"],
  [withVariants("{ name: a, set: { preStop: { exec: [“sleep”] } } }"), "curly quotes"],
  [withVariants("{ name: a, set: { grace: ‘8s’ } }"), "curly quotes"],
  [withVariants("name: a\u00a0"), "no-break space"],
  [withVariants("{ name: a, set: *gone }"), 'the alias "*gone" has no anchor'],
  [withVariants("{ name: a, set: { <<: 3 } }"), "<< takes a map"],
  [withVariants("name: {{ variant }}"), "a template that was not filled in"],
  [withVariants("name: a").replace(": ", ":\u00a0"), "s.yaml:1  not valid YAML: it has a no-break space"],
  [`\`\`\`yaml\n${withVariants("name: a")}\`\`\`\n`, "the Markdown that it was copied from"],
  [withVariants("name: !env NAME"), "unknown tag"],
])("names the cause in %j", async (content, message) => {
  expect(await problemsOf(plan(content))).toEqual([expect.stringContaining(message)]);
});

it("refuses a value that an old encoding has damaged", async () => {
  const files = { "s.yaml": Buffer.from(withVariants("{ name: a, about: café au lait }"), "latin1") };
  expect(await problemsOf(plan(files))).toEqual([expect.stringContaining("save the file as UTF-8")]);
});
