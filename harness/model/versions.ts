/** The two versions of a workload in an upgrade. */
import type { Step } from "./disruptions.js";
import type { Settings, Trial } from "./trial.js";

export type Version = "old" | "new";

/** The version whose pods each step stops, and the one whose pods it starts. */
export const VERSIONS_OF = {
  upgrade: { stops: "old", starts: "new" },
  rollback: { stops: "new", starts: "old" },
} as const;

/** The settings of the pods that a step stops. */
export const settingsUnder = ({ settings, oldSettings }: Trial, step: Step): Settings =>
  (step === "upgrade" && oldSettings) || settings;

/** The new version's settings, but with the larger replica count and grace period of the two versions. */
export function largerSettings({
  settings,
  oldSettings = settings,
}: Pick<Trial, "settings" | "oldSettings">): Settings {
  const replicas = Math.max(settings.replicas, oldSettings.replicas);
  return { ...settings, replicas, graceSeconds: Math.max(settings.graceSeconds, oldSettings.graceSeconds) };
}
