import { closest, distance } from "fastest-levenshtein";

const SHOWN_LENGTH = 80;
const LISTED_CHOICES = 12;

// Controls can drive a terminal; the others are invisible, or reorder the text around them.
const UNPRINTABLE = /(?! )[\p{Cc}\p{Cf}\p{Cs}\p{Z}]/gu;

export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u${character.codePointAt(0)?.toString(16).padStart(4, "0")}`);
}

/** A user's value as it appears after "got". */
export function show(value: unknown): string {
  if (typeof value === "string") {
    return printable(JSON.stringify(value.length > SHOWN_LENGTH ? `${value.slice(0, SHOWN_LENGTH)}…` : value));
  }
  if (Number.isNaN(value)) return "something that is not a number";
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  if (Array.isArray(value)) return value.length === 0 ? "an empty list" : "a list";
  if (value === null || value === undefined) return "nothing";
  return Object.keys(value).length === 0 ? "an empty map" : "a map";
}

export function mismatch(expected: string, got: unknown): string {
  return got === undefined ? `is missing; expected ${expected}` : `expected ${expected}, got ${show(got)}`;
}

export function alternatives(choices: readonly string[]): string {
  if (choices.length > LISTED_CHOICES) {
    return `${choices.slice(0, LISTED_CHOICES).join(", ")} or one of ${choices.length - LISTED_CHOICES} more`;
  }
  return choices.length > 1 ? `${choices.slice(0, -1).join(", ")} or ${choices.at(-1)}` : choices.join("");
}

/** `; did you mean "x"?`, or nothing where no choice is close. */
export function didYouMean(word: unknown, choices: readonly string[]): string {
  if (typeof word !== "string" || word === "" || choices.length === 0) return "";
  const typed = word.toLowerCase();
  const lowered = choices.map((choice) => choice.toLowerCase());
  const nearest = closest(typed, lowered);
  const isTypo = distance(typed, nearest) <= Math.max(2, Math.floor(nearest.length / 3));
  const index = isTypo ? lowered.indexOf(nearest) : lowered.findIndex((choice) => choice.startsWith(typed));
  return index < 0 ? "" : `; did you mean ${show(choices[index])}?`;
}

/** What follows "there is no such name": the closest name, or else the list of valid names. */
export function suggest(word: string, choices: readonly string[]): string {
  return didYouMean(word, choices) || (choices.length === 0 ? "" : `; expected ${alternatives(choices)}`);
}
