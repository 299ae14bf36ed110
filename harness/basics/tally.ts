/** Each group keeps the order of `items`. */
export function groupBy<T, Key>(items: readonly T[], keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function countBy<T, Key extends string | number>(
  items: readonly T[],
  keyOf: (item: T) => Key | undefined,
): Record<Key, number> {
  const counts = [...groupBy(items, keyOf)].map(([key, group]) => [key, group.length] as const);
  return Object.fromEntries(counts.filter(([key]) => key !== undefined)) as Record<Key, number>;
}

export function largest(values: number[]): number {
  return values.reduce((most, value) => Math.max(most, value), 0);
}

/** The item, if there is exactly one. */
export const only = <T>(items: readonly T[]): T | undefined => (items.length === 1 ? items[0] : undefined);
