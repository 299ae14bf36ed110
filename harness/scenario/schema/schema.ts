import { z } from "zod";
import { choice, expecting, list, map, name, number, prose, scalar, seconds, uniqueList } from "../../input/fields.js";
import { LIMITS } from "../../input/limits.js";
import { PATHS, VIAS, type Via } from "../../model/paths.js";
import { canBeLagged, LAGGED_PATHS, WHY_NO_LAG } from "../../model/streams.js";
import { CONNECTIONS } from "../../model/trial.js";
import { DEFAULT_DISRUPTIONS, DEFAULT_STREAMS, DEFAULTS } from "../defaults.js";
import { requestsSchema } from "../requests.js";
import { clusterSchema } from "./cluster.js";
import { disruptionSchema } from "./disruption.js";
import { expectSchema } from "./expect.js";
import { PROTOCOL_FIELDS } from "./protocol.js";
import { axesSchema, settingsSchema } from "./settings.js";
import { workloadSchema } from "./workload.js";

export const SCENARIO_VERSION = 1;

const PATCH = "a file name, or a strategic merge patch such as { spec: { minReadySeconds: 5 } }";

const disruptions = uniqueList(disruptionSchema, "a list such as [rollout]");

function describePath(via: Via): string {
  const { proxy, routing } = PATHS[via];
  if (routing === "endpoints") return `${via}: to a ready pod that is picked for each request.`;
  if (routing === "gateway") return `${via}: through a Traefik that drainlab starts for the trial.`;
  return proxy === "none" ? `${via}: to the ClusterIP.` : `${via}: through ${proxy} to the ClusterIP.`;
}

const stream = map(
  {
    via: choice(VIAS).describe(VIAS.map(describePath).join(" ")),
    connection: choice(CONNECTIONS).describe("A new connection for each request, or kept-alive ones."),
  },
  "a stream such as { via: service, connection: fresh }",
);

const traffic = map(
  {
    rate: number(LIMITS.rate, "fractional").describe(
      "Requests a second on each stream. Default 2.5 for each replica, and at least 5.",
    ),
    baseline: seconds(LIMITS.baselineSeconds, "fractional").describe(
      `How long traffic must be clean before each disruption. Default ${DEFAULTS.baselineSeconds}s.`,
    ),
    routeLag: seconds(LIMITS.lagSeconds, "fractional").describe(
      `How late the ${LAGGED_PATHS} path learns of endpoint changes, as a slow balancer does. Default 0.`,
    ),
    registerLag: seconds(LIMITS.lagSeconds, "fractional").describe(
      "How much later still it begins to use a new pod. Default 0.",
    ),
    slowRequest: seconds({ min: 1, max: LIMITS.slowRequestSeconds }, "fractional").describe(
      "For a sample app: how long the slow requests take, of which some are always in flight. Default 4s.",
    ),
    requests: requestsSchema.describe("For your own manifests: what the streams send. Default a GET of /."),
    streams: uniqueList(stream, "a list of streams such as [{ via: service, connection: fresh }]").meta({
      description: "The flows of requests in each trial.",
      default: DEFAULT_STREAMS,
    }),
    ...PROTOCOL_FIELDS,
  },
  "a map such as { rate: 10 }",
)
  .partial()
  .superRefine(({ streams = DEFAULT_STREAMS, routeLag, registerLag }, context) => {
    if (context.issues.length > 0 || canBeLagged(streams)) return;
    for (const [key, lag] of Object.entries({ routeLag, registerLag })) {
      if (lag) context.addIssue({ code: "custom", path: [key], message: WHY_NO_LAG });
    }
  });

export const patchSchema = z.union(
  [z.string().min(1, expecting(PATCH)), z.record(z.string(), z.unknown())],
  expecting(PATCH),
);

export const variantSchema = map(
  {
    name: name.describe("Unique in the scenario."),
    about: prose.optional().describe("One sentence on what the variant shows."),
    extends: scalar("a variant's name, or FILE#VARIANT", (input) => String(input))
      .optional()
      .describe(
        "A variant whose set and patches are copied: its name, or FILE#VARIANT. FILE may be a shipped scenario's name.",
      ),
    set: settingsSchema.optional().describe("Settings that differ from the defaults."),
    patches: z
      .array(patchSchema, expecting("a list of patches such as [readiness.yaml]"))
      .optional()
      .describe("Strategic merge patches for the workload, inline or as files, applied in order after set."),
    axes: axesSchema.optional().describe("Lists of settings. Each combination becomes a variant."),
    disruptions: disruptions.optional().describe("Replaces the scenario's disruptions for this variant."),
    expect: expectSchema
      .optional()
      .describe("pass (default), fail, any, { verdict, because }, or a map by disruption."),
  },
  "a variant such as { name: graceful }",
);

export const scenarioSchema = map(
  {
    // Editors read this key from JSON files, which have no comments to name a schema in.
    $schema: z.string(expecting("a path or URL")).optional().describe("The JSON Schema, for editors."),
    formatVersion: scalar(`formatVersion: ${SCENARIO_VERSION}`, (input, refuse) =>
      Number(input) === SCENARIO_VERSION ? SCENARIO_VERSION : refuse(),
    ).meta({ description: "The version of this format.", enum: [SCENARIO_VERSION, String(SCENARIO_VERSION)] }),
    name: name.describe("Unique in a run."),
    about: prose.optional().describe("What the scenario is for."),
    cluster: clusterSchema.optional().describe("What the cluster must be like."),
    workload: workloadSchema.optional().meta({ description: "What is deployed.", default: { app: DEFAULTS.app } }),
    disruptions: disruptions.optional().meta({ description: "The ways to stop pods.", default: DEFAULT_DISRUPTIONS }),
    outOfService: z
      .boolean(expecting("true or false"))
      .optional()
      .describe("Whether a power-cut is followed by the out-of-service taint. Default false."),
    repeat: number(LIMITS.repeat, "whole")
      .optional()
      .describe(`How many times each trial is disrupted. Default ${DEFAULTS.repeat}.`),
    maxErrors: number(LIMITS.maxErrors, "whole")
      .optional()
      .describe(`How many requests a trial may lose and still pass. Default ${DEFAULTS.maxErrors}.`),
    readyTimeout: seconds(LIMITS.readyTimeoutSeconds, "fractional")
      .optional()
      .describe(`How long pods may take to get ready. Default ${DEFAULTS.readyTimeoutSeconds}s.`),
    defaults: settingsSchema.optional().describe("Settings for every variant."),
    traffic: traffic.optional().describe("The requests that each trial sends."),
    variants: list(variantSchema, "a list of variants such as [{ name: graceful }]").describe(
      "The shutdown configurations to try.",
    ),
  },
  "a scenario: a map with formatVersion, name and variants",
).meta({ title: "drainlab scenario", description: "A workload, its shutdown variants, and what is expected of each." });
