import { z } from "zod";
import { LAYERS } from "../model/explanation.js";
import { isPlainObject } from "../plain-object.js";
import type { Sources, Stamp } from "./entries.js";

const text = z.string();
const timeMs = z.number().min(-1e14).max(1e14);
const detailed = z.object({ detail: text });
const exec = z.object({ pod: text, runtimeAtMs: timeMs });

/** The fields that the analysis cannot do without. A request's lines are too many to check so, and a bad one leaves a gap. */
const SHAPES = new Map<unknown, z.ZodType>(
  Object.entries({
    gap: detailed,
    blind: z.object({ watch: text, sinceMs: timeMs }),
    prevented: detailed,
    "not-ready": detailed,
    "k6-failed": detailed,
    injected: z.object({ victims: z.array(text) }),
    settlement: z.union([
      z.object({ outcome: z.literal("blocked"), budgets: z.array(text) }),
      z.object({ outcome: text.refine((outcome) => outcome !== "blocked") }),
    ]),
    overdue: z.object({
      explanation: z.object({
        ...{ name: text, why: text, layers: z.array(text), evidence: z.array(text) },
        waitingOn: z.enum([...LAYERS, "nothing", "unknown"]),
      }),
    }),
    lengths: z.object({ lines: z.record(text, z.number()) }),
    "api-outage": z.object({ fromMs: timeMs, toMs: timeMs }),
    clock: z.object({ offsetMs: timeMs }),
    pod: z.object({
      pod: text,
      name: text,
      containers: z.array(z.object({})),
      hooks: z.array(z.object({})).optional(),
    }),
    endpoints: z.object({ endpoints: z.array(z.object({})) }),
    "container-exit": z.object({ pod: text, code: z.number(), exitedAtMs: timeMs }),
    "exec-started": exec,
    "exec-ended": exec,
  }),
);

/** One of a type that this version does not know is an entry too. */
export function isEntry(value: unknown): value is Sources[keyof Sources] & Stamp {
  if (!isPlainObject(value) || typeof value.type !== "string") return false;
  if (typeof value.atMs !== "number" || Math.abs(value.atMs) > 1e14) return false;
  return SHAPES.get(value.type)?.safeParse(value).success ?? true;
}
