import type { Settings } from "../scenario/trial.js";

/** How long the preStop hook takes, where it is a plain wait. */
export function sleepSecondsOf({ preStop }: Pick<Settings, "preStop">): number | undefined {
  if (!preStop || "httpGet" in preStop) return undefined;
  if ("sleep" in preStop) return preStop.sleep;
  const seconds = /^(?:(?:\S*\/)?(?:ba)?sh -c )?(?:\S*\/)?sleep\s+([\d.]+)s?$/.exec(preStop.exec.join(" ").trim())?.[1];
  return seconds === undefined ? undefined : Number(seconds);
}
