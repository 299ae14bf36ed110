/** Finds the format of each line by itself, since one file can hold several gateways' lines. */
import { isPlainObject } from "../basics/plain-object.js";
import { readAlb } from "./formats/alb.js";
import { readEnvoyJson, readEnvoyText } from "./formats/envoy.js";
import { BAD_TIME, unknown, type ReadFormat, type Reading } from "./formats/format.js";
import { readIngressNginx, whyNotNginx } from "./formats/ingress-nginx.js";
import { compileLogFormat } from "./formats/log-format.js";
import { isTime } from "./formats/times.js";
import { readTraefikCommon, readTraefikJson } from "./formats/traefik.js";
import { messageOfJson, messageOfText } from "./messages.js";
import { withoutSternPrefix } from "./wrapping.js";

const NO_FORMAT = unknown("it is in no format that drainlab knows");
const OTHER_JSON = unknown("JSON that lacks the fields of Traefik's and Envoy's formats");
export const NOT_LOG_FORMAT = unknown("it does not match --log-format");
const BROKEN_JSON = unknown("it starts like JSON, but is cut short or broken");

const readJson: ReadFormat = (text, writtenAtMs) => {
  if (!text.startsWith('{"') && !text.startsWith('{ "')) return undefined;
  let fields: unknown;
  try {
    fields = JSON.parse(text);
  } catch {
    return BROKEN_JSON;
  }
  if (!isPlainObject(fields)) return undefined;
  return readTraefikJson(fields, writtenAtMs) ?? readEnvoyJson(fields) ?? messageOfJson(fields) ?? OTHER_JSON;
};

/** No line fits two of these, so their order changes only the speed. */
const DEFAULT_FORMATS = [readIngressNginx, readJson, readTraefikCommon, readEnvoyText, readAlb];

export type ReadLine = (text: string, writtenAtMs?: number) => Reading;

export function lineReader(logFormat: string | undefined): ReadLine {
  const custom = logFormat === undefined ? undefined : compileLogFormat(logFormat);
  let previous = readIngressNginx;

  const readBare: ReadFormat = (text, writtenAtMs) => {
    const likely = custom?.(text, writtenAtMs) ?? previous(text, writtenAtMs);
    if (likely) return likely;
    for (const format of DEFAULT_FORMATS) {
      const reading = format(text, writtenAtMs);
      if (!reading) continue;
      previous = format;
      return reading;
    }
    return messageOfText(text) ?? (custom ? undefined : whyNotNginx(text));
  };

  const readAfterStern = (text: string): Reading | undefined => {
    for (const inner of withoutSternPrefix(text)) {
      const reading = readBare(inner.text.trim(), inner.writtenAtMs);
      if (reading) return reading;
    }
    return undefined;
  };

  return (text, writtenAtMs) => {
    const reading = readBare(text, writtenAtMs) ?? readAfterStern(text) ?? NO_FORMAT;
    if ("request" in reading) return isTime(reading.request.startMs) ? reading : BAD_TIME;
    return custom && [NO_FORMAT, OTHER_JSON, BROKEN_JSON].includes(reading) ? NOT_LOG_FORMAT : reading;
  };
}
