import type { Place } from "../../model/place.js";

const MIB = 2 ** 20;

/**
 * The parser needs a few hundred bytes for each token of the object that it is reading, and a few microseconds for each
 * token of the input. Limits on bytes or values would bound neither. docs/lint.md states the same numbers.
 */
export const YAML_LIMITS = {
  /** One document, or one item of a List. Kubernetes itself takes no object of over 3 MiB. */
  object: { tokens: 300_000, characters: 4 * MIB },
  /** All files that are read together. Values and characters count again each time that an alias repeats them. */
  input: { tokens: 5_000_000, values: 1_000_000, characters: 64 * MIB, lines: 1_000_000, objects: 50_000 },
  /** After this many in one file, the rest is not read. */
  mistakes: 100,
} as const;

type Unit = keyof typeof YAML_LIMITS.input;

export const TOKENS = "YAML tokens (keys, values, punctuation, spaces and line breaks)";
const NAMES: Partial<Record<Unit, string>> = { tokens: TOKENS, objects: "documents and items of Lists" };

/** Reading cannot go on past this point. */
export class Unreadable extends Error {
  constructor(
    readonly place: Place,
    message: string,
  ) {
    super(message);
  }
}

/** The input is over a limit on size. It may be valid YAML. */
export class TooLarge extends Unreadable {}

/** What is left of the limits. The files of one input share it, so that splitting a file does not evade them. */
export class Budget {
  readonly #left: Record<Unit, number> = { ...YAML_LIMITS.input };

  get isSpent(): boolean {
    return Object.values(this.#left).some((left) => left < 0);
  }

  has(unit: Unit, amount: number): boolean {
    return amount <= this.#left[unit];
  }

  /** @throws TooLarge if there is not that much left. */
  spend(unit: Unit, amount: number, at: () => Place): void {
    if ((this.#left[unit] -= amount) >= 0) return;
    const limit = `${YAML_LIMITS.input[unit]} ${NAMES[unit] ?? unit}`;
    throw new TooLarge(at(), `the input has more than the limit of ${limit}; give only the part that is needed`);
  }
}
