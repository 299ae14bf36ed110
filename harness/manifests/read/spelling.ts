import { distance } from "fastest-levenshtein";

const lettersOf = (word: string): string =>
  word
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^a-z0-9]/g, "");

const sorted = (word: string): string => [...word].sort().join("");

function isTypo(typed: string, wanted: string): boolean {
  if (Math.abs(typed.length - wanted.length) > 3) return false;
  const edits = distance(typed, wanted);
  // Two letters that have changed places count as two edits.
  if (edits === 2 && sorted(typed) === sorted(wanted)) return true;
  return edits <= (wanted.length < 4 ? 0 : wanted.length < 9 ? 1 : wanted.length < 20 ? 2 : 3);
}

/** The one of `names` that `word` is, or is a typo of. It is strict, since its answer is reported as a mistake. */
export function meantBy(word: string, names: readonly string[]): string | undefined {
  if (names.includes(word)) return word;
  if (word.length > 60) return undefined;
  const typed = lettersOf(word);
  return names.find((name) => name.toLowerCase() === typed) ?? names.find((name) => isTypo(typed, name.toLowerCase()));
}
