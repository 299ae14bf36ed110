/** Reads the lines of the user's client. docs/workers.md has the contract. */
import { z } from "zod";
import { isPlainObject } from "../basics/plain-object.js";
import type { ClientEntry } from "../record/entries.js";
import { JOB_EVENTS } from "../record/sources/client.js";

const LONGEST_LINE = 65_536;
const LONGEST_ERROR = 60;
// A time in seconds, or one from a clock that is not set, lies outside these.
const [MOST_AGE_MS, MOST_LEAD_MS] = [86_400_000, 2000];

const label = z.union([z.string().min(1).max(253), z.number()]).transform(String);
const time = z.union([z.number(), z.string().transform(Date.parse)]).pipe(z.number());

const fields = z.object({
  ok: z.boolean().nullish(),
  event: z.enum(["begin", "settled", ...JOB_EVENTS]).nullish(),
  id: label.nullish(),
  job: label.nullish(),
  pod: label.nullish(),
  ms: z.number().min(0).max(MOST_AGE_MS).nullish(),
  t: time.nullish(),
  error: z.union([z.string(), z.number()]).nullish(),
  class: z.string().nullish(),
});

function entryOf(text: string, atMs: number): ClientEntry | string {
  if (text.length > LONGEST_LINE) return "is longer than 64 KiB";
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    return "is not JSON";
  }
  if (!isPlainObject(json)) return "is not a JSON object";
  const { data, error: invalid } = fields.safeParse(json);
  if (!data) return `has a wrong value for "${String(invalid.issues[0]?.path[0])}"`;

  const { ok, event, id, job, ms, t } = data;
  const podName = data.pod ?? undefined;
  if (t != null && (t > atMs + MOST_LEAD_MS || t < atMs - MOST_AGE_MS))
    return 'has a "t" that is no recent time in milliseconds';
  if (ok != null) {
    if (event || job) return 'has "ok" beside "event" or "job"';
    const error = ok ? undefined : String(data.error || data.class || "FAILED").slice(0, LONGEST_ERROR);
    return {
      type: "attempt",
      id: id ?? undefined,
      startMs: Math.round(Math.min(atMs, t ?? atMs - (ms ?? 0))),
      error,
      podName,
    };
  }
  if (!event) return 'has neither "ok" nor "event"';
  if (event === "settled") return { type: "settled" };
  if (event === "begin") return id ? { type: "begun", id } : 'has no "id"';
  return job ? { type: "job", job, event, happenedMs: Math.round(t ?? atMs), podName } : 'has no "job"';
}

/** `line` is as the kubelet gives it, after the time at which it was printed. An empty one has no entry. */
export function clientEntryOf(line: string, number: number): (ClientEntry & { atMs: number }) | undefined {
  const [, stamp = "", text = ""] = /^(\S*) ?(.*)$/s.exec(line) ?? [];
  const atMs = Date.parse(stamp);
  // The kubelet's own remarks have no time.
  if (Number.isNaN(atMs)) return { type: "bad-line", line: number, problem: "could not be read", atMs: Date.now() };
  if (text.trim() === "") return undefined;
  const entry = entryOf(text.trim(), atMs);
  return { ...(typeof entry === "string" ? { type: "bad-line", line: number, problem: entry } : entry), atMs };
}
