/** What the user's own client printed, and what became of it. Times are the cluster's, unless a comment says otherwise. */
import { z } from "zod";
import { flag, number, oneOf, text, timeMs, type EntryOf } from "./fields.js";

export const JOB_EVENTS = ["enqueued", "started", "finished"] as const;
export type JobEvent = (typeof JOB_EVENTS)[number];

const noFields: z.ZodType<object> = z.object({});

export const CLIENT_ENTRIES = {
  /** drainlab is starting the client, whose attempts are the trial's stream with this index. By the harness's clock. */
  launched: z.object({ stream: number, allowsRestarts: flag }),
  /** An attempt is under way. */
  begun: z.object({ id: text }),
  /** An attempt has ended. `podName` is as the client gave it. */
  attempt: z.object({ id: text.optional(), startMs: timeMs, error: text.optional(), podName: text.optional() }),
  job: z.object({ job: text, event: oneOf<JobEvent>(), happenedMs: timeMs, podName: text.optional() }),
  /** The queue has had its time to deliver every job again, and holds none. */
  settled: noFields,
  /** The line itself is not kept, since it can hold a secret. */
  "bad-line": z.object({ line: number, problem: text }),
  /** drainlab told the client to stop. By the harness's clock. */
  stopping: noFields,
  /** Its whole log has been read. `isEarly` means that it ended before it was told to. By the harness's clock. */
  ended: z.object({ isEarly: flag, detail: text.optional() }),
};

export type ClientEntry = EntryOf<typeof CLIENT_ENTRIES>;
