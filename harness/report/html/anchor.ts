/** An id as it stands in an address. Two ids never share one, and no browser or chat program has to escape it. */
export const anchorOf = (id: string): string =>
  id.replace(/[^\w./+=-]/gu, (character) => `~${character.codePointAt(0)?.toString(16)}~`);
