/** What drainlab itself did, and what went wrong with the recording. */
import { z } from "zod";
import type { Step } from "../../model/disruptions.js";
import { LAYERS, type Explanation } from "../../model/explanation.js";
import type { SeenContainer } from "../../model/seen-server.js";
import { flag, number, oneOf, text, timeMs, type EntryOf } from "./fields.js";
import type { TrafficPhase } from "./probe.js";

const settlement = z.discriminatedUnion("outcome", [
  z.object({ outcome: z.literal("settled") }),
  /** The workload itself is at fault. */
  z.object({ outcome: z.literal("stalled"), detail: text }),
  /** Disruption budgets kept refusing an eviction. `detail` is the API server's reason. */
  z.object({ outcome: z.literal("blocked"), budgets: z.array(text), detail: text }),
  /** drainlab could not carry out the disruption, or could not observe its end. */
  z.object({ outcome: z.literal("unfinished"), detail: text }),
]);
export type Settlement = z.infer<typeof settlement>;

/** `off`: the engine saw the node stop. `restored`: the node was Ready, schedulable and routable again. */
export type NodeAction = "cordon" | "poweroff" | "power-cut" | "off" | "out-of-service" | "restored";

/** The model defines an explanation. Only the fields that reports show are checked. */
const shownFields = z.object({
  name: text,
  why: text,
  layers: z.array(text),
  evidence: z.array(text),
  causes: z.array(z.object({ likelihood: z.enum(["likely", "possible"]), text, evidence: z.array(text) })).optional(),
  waitingOn: z.enum([...LAYERS, "nothing", "unknown"]),
});

const seenContainer = z.object({
  name: text,
  image: text,
  command: text.optional(),
  programs: z.array(text).optional(),
  pid1: text.optional(),
  hasGoServer: flag.optional(),
}) satisfies z.ZodType<SeenContainer>;

export const HARNESS_ENTRIES = {
  /** `done` is written only when a trial has nothing left to do and all of its evidence is in. */
  phase: z.object({ phase: oneOf<"deploy" | TrafficPhase | "done">() }),
  "not-ready": z.object({ detail: text }),
  /** The next repeat could not begin, for example because no pod could be placed on the victim node. */
  prevented: z.object({ detail: text }),
  /** The user named no path, and the first that drainlab tried gave no success. */
  "other-path": z.object({ detail: text, isReadiness: flag }),
  /** What one of the user's pods ran before the first disruption. */
  server: z.object({ containers: z.array(seenContainer), sharesProcesses: flag, headers: z.array(text) }),
  /** Each step of a chain has one, written just before the step acts. */
  injected: z.object({ victims: z.array(text), step: oneOf<Step>(), node: text.optional() }),
  /** How a step ended. A chain ends at the first step that did not settle. */
  settlement,
  /** Written to a round's record. */
  "node-action": z.object({ node: text, action: oneOf<NodeAction>() }),
  /** An action of a claim, written just before it is taken, or a value that the claim read. */
  mark: z.object({ name: text, pod: text.optional(), value: text.optional() }),
  /** A pod was still there well after its deadline. */
  overdue: z.object({ explanation: z.custom<Explanation>((value) => shownFields.validate(value)) }),
  "log-ended": z.object({ pod: text }),
  /** The command that `watch` was given has ended. */
  "command-ended": z.object({ exitCode: number }),
  /** How many pods of an `--also-watch` workload were replaced while that command ran. */
  "also-watched": z.object({ workload: text, replaced: number }),
  /** Written to a round's record: one of several probes was lost, and the others carried on. */
  "probe-lost": z.object({ probe: number, detail: text }),
  /** Written to a round's record: the API server could not be reached. The times are by the harness's clock. */
  "api-outage": z.object({ fromMs: timeMs, toMs: timeMs }),
  gap: z.object({ detail: text }),
  /** The watch of a resource, such as `pods`, was interrupted at `sinceMs`. If that loses evidence, a `gap` follows. */
  blind: z.object({ watch: text, sinceMs: timeMs, cause: text }),
  /** That watch works again. `missed` is set if a change arrived late or never. */
  sighted: z.object({ watch: text, missed: flag }),
  /** How many lines each source had when the trial was done. It reveals a file that was cut at the end of a line. */
  lengths: z.object({ lines: z.record(text, number) }),
  /** Stale conntrack entries were deleted: by a round before a baseline, or by a trial after its node went off. */
  "routes-dropped": z.object({ count: number }),
  /** The cluster's clock is the harness's plus `offsetMs`. */
  clock: z.object({ offsetMs: timeMs, roundTripMs: number }),
};
export type HarnessEntry = EntryOf<typeof HARNESS_ENTRIES>;
