import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { RULE_IDS, RULES } from "./table.js";

test("docs/lint.md lists every rule with its severity, in the table's order", () => {
  const docs = readFileSync(new URL("../../../../docs/lint.md", import.meta.url), "utf8");
  const rows = [...docs.matchAll(/^\| `([\w-]+)` +\|.+\| (error|warning|info) +\|$/gm)];
  expect(rows.map(([, id, severity]) => [id, severity])).toEqual(RULE_IDS.map((id) => [id, RULES[id].severity]));
});

test.each(RULE_IDS)("%s is in the file of that name", async (id) => {
  const exported = (await import(`../rules/${id}.ts`)) as object;
  expect(Object.values(exported)).toEqual([RULES[id]]);
});
