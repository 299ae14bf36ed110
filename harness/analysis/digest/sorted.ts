/** The index of the first item that passes `isLate`, or the length. Those that pass must follow all that do not. */
export function firstIndex<T>(items: readonly T[], isLate: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isLate(items[middle] as T)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Of items in the order of time, the last one up to `untilMs`. */
export function latestAt<T extends { atMs: number }>(items: readonly T[], untilMs: number): T | undefined {
  return items[firstIndex(items, ({ atMs }) => atMs > untilMs) - 1];
}

/** Of items in the order of time, those from `fromMs` up to but not at `toMs`. */
export function between<T extends { atMs: number }>(items: readonly T[], fromMs: number, toMs: number): T[] {
  const indexAt = (limitMs: number): number => firstIndex(items, ({ atMs }) => atMs >= limitMs);
  return items.slice(indexAt(fromMs), indexAt(toMs));
}
