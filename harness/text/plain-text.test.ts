import fc from "fast-check";
import { expect, test } from "vitest";
import { awkwardText, SEEDED } from "../report/testing/awkward-text.js";
import { plainLine, plainText } from "./plain-text.js";

test.each([
  ["\x1b[31mred\x1b[0m", "red"],
  ["one\r\ntwo\rthree\n", "one\ntwo\nthree\n"],
  ["a\tb", "a  b"],
  ["a\bb\u202ec", "a\uFFFDb\uFFFDc"],
  ["naïve 世界 👩‍💻", "naïve 世界 👩‍💻"],
])("%j is printed as %j", (text, printed) => {
  expect(plainText(text)).toBe(printed);
});

test("a line holds no line break", () => {
  expect(plainLine(" one \n\n two\n")).toBe("one two");
});

test("no control character but the newline is left", () => {
  fc.assert(
    fc.property(fc.oneof(awkwardText, fc.string({ unit: "binary-ascii" })), (text) => {
      expect(plainText(text)).not.toMatch(/(?!\n)\p{Cc}|\u202e/u);
    }),
    SEEDED,
  );
});
