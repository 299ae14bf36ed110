import type { z } from "zod";
import { DEFAULT_SETTINGS } from "./defaults.js";
import { choice, map, number, seconds, uniqueList } from "./fields.js";
import { LIMITS } from "./limits.js";
import { preStopSchema } from "./pre-stop-schema.js";
import { PID1_MODES, SIGNAL_BEHAVIOURS, type Settings } from "./trial.js";

const settings = {
  replicas: number(LIMITS.replicas, "whole").describe("The number of pods. Default 2."),
  grace: seconds(LIMITS.shutdownSeconds, "whole").describe("terminationGracePeriodSeconds. Default 30s."),
  pid1: choice(PID1_MODES).describe(
    'What runs as PID 1. node (default): the server. shell: sh -c "node …". shell-exec: sh -c "exec node …". npm: npm start. init: the pause container, through shareProcessNamespace.',
  ),
  onSignal: choice(SIGNAL_BEHAVIOURS).describe(
    "What the server does on SIGTERM. none: it has no handler. exit: exits at once. close: stops listening and closes idle connections. drain (default): answers with Connection: close for lameDuck, then stops listening and finishes every request.",
  ),
  lameDuck: seconds(LIMITS.shutdownSeconds, "fractional").describe(
    "How long onSignal: drain goes on listening. Default 3s.",
  ),
  preStop: preStopSchema.describe("none (default), a time to run sleep for, or one of exec, sleep and httpGet."),
};

export const settingsSchema = map(settings, "a map of settings such as { grace: 30s }").partial();

const axis = <T extends z.ZodType>(setting: T): z.ZodArray<T> => uniqueList(setting, "a list of values to try");

export const axesSchema = map(
  {
    replicas: axis(settings.replicas),
    grace: axis(settings.grace),
    pid1: axis(settings.pid1),
    onSignal: axis(settings.onSignal),
    lameDuck: axis(settings.lameDuck),
    preStop: axis(settings.preStop),
  },
  "a map of lists such as { grace: [8s, 20s] }",
).partial();

/** Settings under the names that they have in a file. */
export type SettingsSpec = z.output<typeof settingsSchema>;

export function resolveSettings(spec: SettingsSpec): Settings {
  const { grace, lameDuck, ...sameName } = spec;
  return {
    ...DEFAULT_SETTINGS,
    ...sameName,
    graceSeconds: grace ?? DEFAULT_SETTINGS.graceSeconds,
    lameDuckSeconds: lameDuck ?? DEFAULT_SETTINGS.lameDuckSeconds,
  };
}
