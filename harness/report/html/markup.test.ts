import { decodeHTML } from "entities";
import fc from "fast-check";
import { expect, test } from "vitest";
import { plainText } from "../../text/plain-text.js";
import { awkwardText, SEEDED } from "../testing/awkward-text.js";
import { prose } from "./markup.js";

test("a pair of backticks becomes code, and a lone one stays", () => {
  expect(prose("Run `a <b>` or ` c").source).toBe("Run <code>a &lt;b&gt;</code> or ` c");
});

test("prose keeps all of its text, and opens no other element", () => {
  const property = fc.property(awkwardText.map(plainText), (text) => {
    const withBackticks = prose(text).source.replace(/<\/?code>/g, "`");
    expect([withBackticks.includes("<"), decodeHTML(withBackticks)]).toEqual([false, text]);
  });
  fc.assert(property, SEEDED);
});
