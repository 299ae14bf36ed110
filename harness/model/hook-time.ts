import type { Settings } from "./trial.js";

const LEADING_SLEEP = /^(?:(?:\S*\/)?(?:ba)?sh -c )?\s*(?:\S*\/)?sleep\s+(\d+\.?\d*|\.\d+)s?\s*($|;|&&|\n)/;

/** The earliest time for the stop signal, counted from the hook's start. It is exact if the hook only waits. */
export function signalTimeOf({ preStop }: Pick<Settings, "preStop">): { signalMs: number; isExact: boolean } {
  if (!preStop) return { signalMs: 0, isExact: true };
  if ("sleep" in preStop) return { signalMs: preStop.sleep * 1000, isExact: true };
  const [, seconds = 0, next] = ("exec" in preStop && LEADING_SLEEP.exec(preStop.exec.join(" ").trim())) || [];
  return { signalMs: Number(seconds) * 1000, isExact: next === "" };
}

/** How long the preStop hook takes, where it is a plain wait. */
export function sleepSecondsOf(settings: Pick<Settings, "preStop">): number | undefined {
  const { signalMs, isExact } = signalTimeOf(settings);
  return settings.preStop && isExact ? signalMs / 1000 : undefined;
}
