/** Requests as marks on a chart. Beyond a limit, similar requests that are close in time share one mark. */
import type { Symptom } from "../../model/paths.js";
import type { Basis, Cause } from "../../model/result.js";
import type { Request } from "../../record/requests.js";
import type { Failure } from "../causes/find-cause.js";

export type AnswerMark = [startMs: number, tookMs: number];

/** The fields are those of the first of its requests. */
export interface FailureMark {
  count: number;
  id: string;
  stream: number;
  startMs: number;
  tookMs: number;
  error: string;
  symptom?: Symptom;
  cause: Cause;
  basis: Basis;
  pod?: string;
}

/** `items` are in the order of their starts. Each is its own group if they fit. */
function merge<T>(
  items: T[],
  limit: number,
  startOf: (item: T) => number,
  kindOf: (item: T) => string | number,
): { first: T; count: number }[] {
  if (items.length <= limit) return items.map((first) => ({ first, count: 1 }));
  const fromMs = startOf(items[0] as T);
  const spanMs = startOf(items.at(-1) as T) - fromMs + 1;
  for (let widthMs = spanMs / limit; ; widthMs *= 2) {
    const groups = new Map<string, { first: T; count: number }>();
    for (const item of items) {
      const key = `${Math.floor((startOf(item) - fromMs) / widthMs)} ${kindOf(item)}`;
      const group = groups.get(key) ?? { first: item, count: 0 };
      groups.set(key, group);
      group.count++;
    }
    if (groups.size <= limit || !(widthMs < spanMs)) return [...groups.values()];
  }
}

const tookMsOf = ({ startMs, endMs }: Request): number => Math.round(endMs - startMs);

export function answerMarks(requests: Request[], zeroMs: number, limit: number): AnswerMark[] {
  // A slow answer must not hide behind a quick one.
  const speedOf = (request: Request): number => Math.round(Math.log2(tookMsOf(request) + 1));
  return merge(requests, limit, ({ startMs }) => startMs, speedOf).map(({ first }) => [
    Math.round(first.startMs - zeroMs),
    tookMsOf(first),
  ]);
}

export function failureMarks(failures: Failure[], zeroMs: number, limit: number): FailureMark[] {
  const kindOf = ({ request, cause, basis }: Failure): string => `${request.stream} ${request.error} ${cause} ${basis}`;
  return merge(failures, limit, ({ request }) => request.startMs, kindOf).map(({ first, count }) => {
    const { request, symptom, cause, basis, pod } = first;
    const { id, stream, startMs, error = "" } = request;
    const times = { startMs: Math.round(startMs - zeroMs), tookMs: tookMsOf(request) };
    return { count, id, stream, ...times, error, symptom, cause, basis, pod: pod?.name };
  });
}
