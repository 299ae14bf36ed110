import { groupBy } from "../../basics/tally.js";

/** Tells the user how a copy differs from the input. Objects with the same note share one sentence. */
export class Notes {
  readonly #all: { before: string; name: string; after: string }[] = [];

  /** No colon may follow the name: the text after `secret/cookie:` would be redacted as a header's value. */
  add(before: string, name: string, after = ""): void {
    this.#all.push({ before, name, after });
  }

  sentences(): string[] {
    return [...groupBy(this.#all, ({ before, after }) => before + after).values()].map((same) => {
      const names = [...new Set(same.map(({ name }) => name))].join(", ");
      return `${same[0]?.before}${names}${same[0]?.after}`;
    });
  }
}
