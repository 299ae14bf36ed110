export const DURATION = /^(\d+(?:\.\d+)?) ?(ms|s|m|h)?$|^(\d+)m(\d+)s$/;

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** Seconds, to the millisecond, from `30`, `"30"`, `"30s"`, `"500ms"`, `"2m"`, `"1m30s"` or `"1h"`. */
export function parseSeconds(input: string | number): number | undefined {
  if (typeof input === "number" && input < 0) return input;
  const [whole, amount, unit = "s", minutes, seconds] = DURATION.exec(String(input).trim()) ?? [];
  if (whole === undefined) return undefined;
  if (amount === undefined) return Number(minutes) * 60 + Number(seconds);
  return Math.round(Number(amount) * (UNIT_MS[unit] ?? NaN)) / 1000;
}

/** Never has a dot, because dots separate the parts of an expanded variant's name. */
export function formatSeconds(seconds: number): string {
  return Number.isInteger(seconds) ? `${seconds}s` : `${Math.round(seconds * 1000)}ms`;
}
