import type { LogFormat, UnreadLines } from "../../model/incident.js";
import type { Ending, LoggedRequest, Unrouted } from "../request.js";

export type Unread = Pick<UnreadLines, "kind" | "reason">;
export type Reading = { format: LogFormat; request: LoggedRequest } | Unread;

/** Returns undefined for a line of another format. `writtenAtMs` is the time of the line's prefix, if it has one. */
export type ReadFormat<Line = string> = (line: Line, writtenAtMs?: number) => Reading | undefined;

export const unknown = (reason: string): Unread => ({ kind: "unknown", reason });
export const message = (reason: string): Unread => ({ kind: "message", reason });

export const TCP = message("a TCP connection, which is no request");
export const BAD_TIME = unknown("its time is no date");
export const BAD_ADDRESS = unknown("its upstream is no address and port");

export const podsAnswer = (status: number): Ending => (status < 500 ? "answered" : "app-error");

/** For a request that went to no pod, where the line has only a status to say why. */
export function unroutedBy(status: number): Unrouted {
  if (status === 503) return "maybe-no-pod";
  return status < 500 ? "handled" : "gateway-error";
}

/** A count or a duration, which JSON logs write as a number or as a string. */
export function amountOf(value: unknown): number | undefined {
  const amount = typeof value === "string" && value !== "" ? Number(value) : value;
  return typeof amount === "number" && amount >= 0 && Number.isFinite(amount) ? amount : undefined;
}

/** Gateways write `-` for a value that they do not have. */
export const textOf = (value: unknown): string => (typeof value === "string" && value !== "-" ? value : "");
