/** Reads one file, and says whether it is an access log. */
import { causeOf, InputError } from "../basics/errors.js";
import type { LogFormat, UnreadLines } from "../model/incident.js";
import { counted } from "../text/quantities.js";
import { printable } from "../text/wording.js";
import { unknown } from "./formats/format.js";
import { COMBINED_FORMAT } from "./formats/ingress-nginx.js";
import { forEachLine, LineTooLong, MAX_LINE_LENGTH } from "./lines.js";
import { NOT_LOG_FORMAT, type ReadLine } from "./read-line.js";
import type { LoggedRequest } from "./request.js";
import { linesIn, UnreadTally } from "./unread.js";

/** A file is no access log if it has this many unknown lines before its first request. */
const LINES_TO_DECIDE = 1000;

const BINARY = unknown("it is not text");
const TOO_LONG = unknown(`the line is longer than the limit of ${MAX_LINE_LENGTH / 1024} KiB`);
const FORMATS = "ingress-nginx, Traefik, Envoy, Istio or an AWS ALB";

export interface FileReading {
  requests: number;
  formats: Set<LogFormat>;
  unread: UnreadLines[];
  /** Why it gave no request, as a line for the user. */
  problem?: string;
  /** A gateway that got no request writes only its own messages, and that is still its log. */
  isLog: boolean;
}

const isBinary = (text: string): boolean => text.includes("\0");

function problemOf(file: string, unread: UnreadLines[], hasGivenUp: boolean): string {
  const [most] = unread;
  if (!most) return `${file}: it is empty`;
  if (unread.some(({ reason }) => reason === BINARY.reason)) {
    return `${file}: it is not text, so it is no access log; of archives, only gzip is read`;
  }
  const { kind, reason, examples } = (hasGivenUp && unread.find((it) => it.kind === "unknown")) || most;
  const lines = counted(linesIn(unread), "line");
  const none = `no request is in its ${hasGivenUp ? "first " : ""}${lines}`;
  if (kind === "message")
    return `${file}: ${none}, only messages (${reason}); is the gateway's access log switched on?`;

  const place = `${file}:${examples[0]?.line}`;
  if (reason === COMBINED_FORMAT.reason) {
    return `${place}  this is ${reason}; add $upstream_addr and $request_time to nginx's log_format, and give that as --log-format`;
  }
  const found = `${place}  ${none}; this one, shaped "${examples[0]?.shape}", was not read: ${reason}`;
  return reason === NOT_LOG_FORMAT.reason
    ? found
    : `${found}. Expected the access log of ${FORMATS}; for another format of nginx, give --log-format`;
}

function refusalOf(error: unknown, file: string): unknown {
  const { code, syscall } = error as NodeJS.ErrnoException;
  if (code?.startsWith("Z_")) {
    const cause = "the gzip file is cut short or damaged; fetch it again, or unpack what is left of it with gunzip -c";
    return new InputError([printable(`${file}: ${cause}`)]);
  }
  return syscall ? new InputError([printable(`${file}: ${causeOf(error)}`)]) : error;
}

export async function readLogFile(
  file: string,
  chunks: AsyncIterable<string>,
  readLine: ReadLine,
  onRequest: (request: LoggedRequest) => void,
): Promise<FileReading> {
  const tally = new UnreadTally();
  const formats = new Set<LogFormat>();
  let [requests, unknowns, hasGivenUp] = [0, 0, false];
  try {
    await forEachLine(chunks, (text, line, writtenAtMs) => {
      const reading = readLine(text, writtenAtMs);
      if ("request" in reading) {
        requests++;
        formats.add(reading.format);
        onRequest(reading.request);
        return true;
      }
      tally.add(isBinary(text) ? BINARY : reading, file, line, text);
      if (reading.kind === "unknown") hasGivenUp = ++unknowns >= LINES_TO_DECIDE && requests === 0;
      return !hasGivenUp;
    });
  } catch (error) {
    if (!(error instanceof LineTooLong)) throw refusalOf(error, file);
    const tooLong = `${file}:${error.line}  ${TOO_LONG.reason}`;
    if (requests > 0) throw new InputError([printable(tooLong)]);
    tally.add(isBinary(error.start) ? BINARY : TOO_LONG, file, error.line, error.start);
    const unread = tally.list();
    const problem = isBinary(error.start) ? problemOf(file, unread, true) : tooLong;
    return { requests, formats, unread, problem: printable(problem), isLog: false };
  }

  const unread = tally.list();
  if (requests > 0) return { requests, formats, unread, isLog: true };
  const isLog = !hasGivenUp && unread[0]?.kind === "message";
  return { requests, formats, unread, problem: printable(problemOf(file, unread, hasGivenUp)), isLog };
}
