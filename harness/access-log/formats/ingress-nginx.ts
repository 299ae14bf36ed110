import { unknown, type ReadFormat } from "./format.js";
import { readNginx } from "./nginx.js";
import { COMMON_TIME, commonTimeMs } from "./times.js";

// nginx escapes a client's quotes, so each quote in a line is one of the format's own.
const COMBINED = String.raw`^[^ "]+ - [^"]*?\[(${COMMON_TIME})\] "(HEAD )?[^"]*" (\d{3}) (\d+) "[^"]*" "[^"]*"`;
const listOf = (item: string): string => `(${item}(?:(?:, | : )${item})*)`;
const UPSTREAM = ["[^ ,]+", String.raw`[\d-]+`, String.raw`[\d.-]+`, String.raw`(?:\d{3}|-)`].map(listOf).join(" ");
// People add fields at the end. But another request there means that a line break was lost.
const END = String.raw`(?:$| (?![^"]*\[${COMMON_TIME}\] "))`;
const LINE = new RegExp(String.raw`${COMBINED} \d+ (\d+\.\d+) \[([^ \]]*)\] (?:\[([^ \]]*)\] )?${UPSTREAM}${END}`);

export const readIngressNginx: ReadFormat = (text, writtenAtMs) => {
  const found = LINE.exec(text);
  if (!found) return undefined;
  const [, time = "", head, status, bodyBytes, seconds, name = "", alternative, addresses = ""] = found;
  const line = {
    endMs: commonTimeMs(time),
    hasWholeSeconds: true,
    status: Number(status),
    service: alternative && alternative !== "-" ? alternative : name,
    isHead: head !== undefined,
    bodyBytes,
    seconds,
    addresses,
    lengths: found[9],
    responseTimes: found[10],
    statuses: found[11],
  };
  return readNginx("ingress-nginx", line, writtenAtMs);
};

// The official image adds the forwarded-for header.
const PLAIN = new RegExp(`${COMBINED}(?: "[^"]*")?$`);
const START = new RegExp(String.raw`^[^ "]+ - [^"]*?\[${COMMON_TIME}\]`);

export const COMBINED_FORMAT = unknown("the combined format, which lacks the pod's address");
const OTHER_FIELDS = unknown("it starts like nginx's or Traefik's format, but is cut short or has other fields");

/** For a line that no format could read. */
export const whyNotNginx: ReadFormat = (text) => {
  if (!START.test(text)) return undefined;
  return PLAIN.test(text) ? COMBINED_FORMAT : OTHER_FIELDS;
};
