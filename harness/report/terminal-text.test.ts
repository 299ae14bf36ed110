import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { noteLines, wrappedLines } from "./terminal-text.js";
import { SEEDED } from "./testing/awkward-text.js";

const prose = (...words: string[]) =>
  fc
    .array(fc.constantFrom("a", "request", "世界", "x".repeat(30), ...words), {
      minLength: 1,
      maxLength: 90,
      size: "max",
    })
    .map((all) => `Note: ${all.join(" ")}`);

test("wrapped prose fits 120 columns, and loses nothing", () => {
  const property = fc.property(prose(), (text) => {
    const lines = wrappedLines(text, "  ");
    expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThanOrEqual(120);
    expect(lines.map((line) => line.trim()).join(" ")).toBe(text);
  });
  fc.assert(property, SEEDED);
});

test("wrapping never begins a line with a command to a CI runner, or with the bar of quoted output", () => {
  const property = fc.property(prose("::error::x", "|", "", "\u00a0::error::x"), (text) => {
    expect(wrappedLines(text, "  ").join("\n")).not.toMatch(/^\s*(::|\|)/m);
  });
  fc.assert(property, SEEDED);
});

test("code is not wrapped", () => {
  const code = "word ".repeat(40).trim();
  expect(noteLines(`Fix:\n${code}`, "")).toEqual(["Fix:", `  | ${code}`]);
});
