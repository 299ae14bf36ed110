import { z } from "zod";
import { expecting, map, number, scalar, seconds } from "../../input/fields.js";
import { LIMITS } from "../../input/limits.js";
import { DURATION, parseSeconds } from "../../model/duration.js";
import type { PreStop } from "../../model/trial.js";

const EXPECTED = 'none, seconds such as "3s", { exec: [...] }, { sleep: 3s } or { httpGet: { path: /stop } }';
const COMMAND = 'the command itself as a list, such as exec: ["sleep", "3"]';
const { min, max } = LIMITS.shutdownSeconds;

const shorthand = scalar<PreStop | null>(EXPECTED, (input, refuse) => {
  if (input === "none") return null;
  const wait = parseSeconds(input);
  if (wait === undefined) return refuse();
  return wait >= min && wait <= max ? { exec: ["sleep", String(wait)] } : refuse(`${min} to ${max} seconds`);
}).meta({ minimum: min, maximum: max, pattern: `^none$|${DURATION.source}` });

const argument = z.union([z.string(), z.number(), z.boolean()], expecting("text")).transform(String);

const exec = z
  .array(argument, expecting(COMMAND))
  .refine(([program]) => Boolean(program), expecting(COMMAND))
  .meta({ minItems: 1 });

const httpGet = map(
  {
    path: z
      .string(expecting("a path such as /stop"))
      .regex(/^\/\S*$/, expecting("a path that starts with / and has no spaces"))
      .describe("The path that the kubelet requests."),
    port: number({ min: 1, max: 65535 }, "whole").optional().describe("The app's own port if left out."),
  },
  "a map such as { path: /stop }",
);

const action = map(
  {
    exec: exec.optional().describe("A command to run in the container, with no shell."),
    sleep: seconds(LIMITS.shutdownSeconds, "whole")
      .optional()
      .describe("Kubernetes' own sleep action, which needs no binary. No longer than grace."),
    httpGet: httpGet.optional().describe("A request that the kubelet sends to the pod."),
  },
  EXPECTED,
)
  .refine((actions) => Object.keys(actions).length === 1, {
    error: "expected exactly one of exec, sleep and httpGet",
    when: ({ issues }) => issues.length === 0,
  })
  .transform((only) => only as PreStop)
  .meta({ minProperties: 1, maxProperties: 1 });

export const preStopSchema = z.union([shorthand, z.null(), action], expecting(EXPECTED));
