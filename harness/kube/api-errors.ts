import { STATUS_CODES } from "node:http";
import { ApiException } from "@kubernetes/client-node";

/** The API server gave no answer. */
export class ApiUnreachable extends Error {
  constructor(
    message: string,
    /** `unsent`: the server cannot have seen the request. `unsure`: it may have. Left out, waiting will not help. */
    readonly how?: "unsent" | "unsure",
  ) {
    super(message);
  }
}

const LONGEST_QUOTE = 200;

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiException && error.code === status;
}

/** Pass this to `.catch` on a call about an object that may be gone. */
export function ignoreMissing(error: unknown): void {
  if (!hasStatus(error, 404)) throw error;
}

function messageIn(body: string): string | undefined {
  try {
    const { message } = JSON.parse(body) as { message?: unknown };
    return typeof message === "string" && message !== "" ? message : undefined;
  } catch {
    return undefined;
  }
}

/** What the API server answered, or why it could not be reached. Undefined for an error that came from neither. */
export function describeApiError(error: unknown): string | undefined {
  if (error instanceof ApiUnreachable) return error.message;
  if (!(error instanceof ApiException)) return undefined;
  if (error.code === 401) return "the credentials were refused (HTTP 401): they are wrong, expired or revoked";
  const body = typeof error.body === "string" ? error.body : "";
  // A proxy in front of the server answers with a page of its own.
  const quoted = body.replace(/\s+/g, " ").trim().slice(0, LONGEST_QUOTE);
  return messageIn(body) ?? `HTTP ${error.code}: ${quoted || (STATUS_CODES[error.code] ?? "no reason given")}`;
}
