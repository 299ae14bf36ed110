import { z } from "zod";
import { choice, expecting, map, number, scalar, seconds, uniqueList } from "../../input/fields.js";
import { LIMITS } from "../../input/limits.js";
import { GATEWAY_ROUTES } from "../../model/gateway.js";
import { PID1_MODES, SIDECAR_KINDS, SIGNAL_BEHAVIOURS, type Budget, type Settings } from "../../model/trial.js";
import { DEFAULT_SETTINGS } from "../defaults.js";
import { preStopSchema } from "./pre-stop.js";
import { traefikSchema } from "./traefik.js";

const CLASS_NAME = /^(?!.{254}|.*(\.[.-]|-\.))[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/;
const BUDGET = "none, or a map such as { minAvailable: 1 }";
const PODS = /^(\d{1,4}|(100|\d{1,2})%)$/;

const pods = scalar('a number of pods, or a percentage such as "50%"', (input, refuse) => {
  const text = String(input).trim();
  return PODS.test(text) ? (text.endsWith("%") ? text : Number(text)) : refuse();
}).meta({ pattern: PODS.source });

const someBudget = map({ minAvailable: pods, maxUnavailable: pods }, BUDGET)
  .partial()
  .transform((given, context): Budget => {
    // A mistyped key has been reported, and is the whole mistake.
    if (Object.keys(given).length === 1 || context.issues.length > 0) return given as Budget;
    context.addIssue({ code: "custom", message: "takes either minAvailable or maxUnavailable" });
    return z.NEVER;
  });

const noBudget = z
  .string()
  .regex(/^none$/, expecting(BUDGET))
  .transform(() => null);

const settings = {
  replicas: number(LIMITS.replicas, "whole").describe("The number of pods. Default 2."),
  grace: seconds(LIMITS.shutdownSeconds, "whole").describe("terminationGracePeriodSeconds. Default 30s."),
  pid1: choice(PID1_MODES).describe(
    'What runs as PID 1. node (default): the server. shell: sh -c "node …". shell-exec: sh -c "exec node …". npm: npm start. init: the pause container, through shareProcessNamespace.',
  ),
  onSignal: choice(SIGNAL_BEHAVIOURS).describe(
    "What the server does on SIGTERM. none: it has no handler. exit: exits at once. close: stops listening and closes idle connections. drain (default): answers with Connection: close for lameDuck, then stops listening and finishes every request. finish: stops listening at once, and ends each connection with its next answer. reject: as drain, but answers new requests with 503.",
  ),
  lameDuck: seconds(LIMITS.shutdownSeconds, "fractional").describe(
    "How long onSignal: drain goes on listening. Default 3s.",
  ),
  sidecar: choice(["none", ...SIDECAR_KINDS]).describe(
    "A proxy in front of the server that exits on SIGTERM: none (default), an ordinary container, or a native sidecar.",
  ),
  preStop: preStopSchema.describe("none (default), a time to run sleep for, or one of exec, sleep and httpGet."),
  priorityClass: scalar("none, or the name of a PriorityClass such as system-cluster-critical", (input, refuse) => {
    if (input === "none") return null;
    return CLASS_NAME.test(String(input)) ? String(input) : refuse();
  }).meta({
    pattern: CLASS_NAME.source,
    description: "none (default), or a priorityClassName, which decides when a poweroff stops the pod.",
  }),
  budget: z
    .union([noBudget, someBudget], expecting(BUDGET))
    .describe("none (default), or a PodDisruptionBudget for the pods, which a drain honours."),
  shutdownTimeout: seconds(LIMITS.shutdownSeconds, "whole").describe(
    "For the aspnet app: HostOptions.ShutdownTimeout. Default the framework's own.",
  ),
  gatewayRoute: choice(GATEWAY_ROUTES).describe(
    "What leads from drainlab's Traefik to the Service. ingress-nginx is an Ingress that Traefik's NGINX provider reads. Default the kind that your manifests have, or else ingress.",
  ),
  traefik: traefikSchema.describe("Settings of drainlab's Traefik that differ from its defaults."),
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
    sidecar: axis(settings.sidecar),
    preStop: axis(settings.preStop),
    priorityClass: axis(settings.priorityClass),
    shutdownTimeout: axis(settings.shutdownTimeout),
  },
  "a map of lists such as { grace: [8s, 20s] }",
).partial();

export type AxisName = keyof z.output<typeof axesSchema>;

/** Settings under the names that they have in a file. */
export type SettingsSpec = z.output<typeof settingsSchema>;

export function resolveSettings(spec: SettingsSpec): Settings {
  const { grace, lameDuck, priorityClass, budget, shutdownTimeout, sidecar = "none" } = spec;
  const { replicas, pid1, onSignal, preStop } = { ...DEFAULT_SETTINGS, ...spec };
  return {
    ...DEFAULT_SETTINGS,
    replicas,
    pid1,
    onSignal,
    preStop,
    graceSeconds: grace ?? DEFAULT_SETTINGS.graceSeconds,
    lameDuckSeconds: lameDuck ?? DEFAULT_SETTINGS.lameDuckSeconds,
    ...(priorityClass && { priorityClass }),
    ...(budget && { budget }),
    ...(sidecar !== "none" && { sidecar }),
    ...(shutdownTimeout !== undefined && { shutdownTimeoutSeconds: shutdownTimeout }),
  };
}
