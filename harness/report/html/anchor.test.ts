import fc from "fast-check";
import { expect, test } from "vitest";
import { awkwardText, SEEDED } from "../testing/awkward-text.js";
import { anchorOf } from "./anchor.js";

test("a trial's id is its anchor", () => {
  expect(anchorOf("matrix/graceful/drain+poweroff")).toBe("matrix/graceful/drain+poweroff");
});

test("any id comes through an address unchanged, and can be told from any other", () => {
  const idOf = (anchor: string) => anchor.replace(/~(\w+)~/g, (_, hex) => String.fromCodePoint(parseInt(hex, 16)));
  const property = fc.property(awkwardText, (text) => {
    const id = `a/${text}`;
    expect(idOf(new URL(`file:///report.html#${anchorOf(id)}`).hash.slice(1))).toBe(id);
  });
  fc.assert(property, SEEDED);
});
