// A fixed locale, so that a stored run gives the same report on every machine.
const NUMBER = new Intl.NumberFormat("en-US", { maximumFractionDigits: 1 });

export function figure(value: number): string {
  return NUMBER.format(value);
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${figure(count)} ${count === 1 ? noun : plural}`;
}

/** Such as `CLOSED ×2, 502 ×1`, in the order given. */
export function tallied(counts: [name: string, count: number][]): string {
  return counts.map(([name, count]) => `${name} ×${figure(count)}`).join(", ");
}

/** Such as `2 pass, 1 fail`, in the order of `kinds`. A kind that is not among the values is left out. */
export function countedByKind(kinds: readonly string[], values: readonly string[]): string {
  const countOf = (kind: string): number => values.filter((value) => value === kind).length;
  return kinds.flatMap((kind) => (countOf(kind) > 0 ? `${figure(countOf(kind))} ${kind}` : [])).join(", ");
}

export function seconds(ms: number): string {
  return `${figure(ms / 1000)} s`;
}

export function duration(ms: number): string {
  if (Math.round(ms) < 1000) return `${Math.round(ms)} ms`;
  const whole = Math.round(ms / 1000);
  return whole < 120 ? seconds(ms) : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}
