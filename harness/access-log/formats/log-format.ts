/** Reads lines by the nginx `log_format` that `--log-format` gives. */
import { InputError } from "../../basics/errors.js";
import { textOf, type ReadFormat } from "./format.js";
import { templateOf } from "./log-format-text.js";
import { readNginx } from "./nginx.js";
import { COMMON_TIME, commonTimeMs, isoTimeMs } from "./times.js";

const NEEDED: [what: string, variables: string[]][] = [
  ["the time", ["time_local", "time_iso8601", "msec"]],
  ["the status", ["status"]],
  ["the pod's address", ["upstream_addr"]],
  // nginx logs when a request ended, so without this a slow request would seem to have been sent late.
  ["how long a request took", ["request_time", "upstream_response_time"]],
];

const SHAPES = new Map([
  ["time_local", COMMON_TIME],
  ["time_iso8601", String.raw`[\d-]{10}T[\d:]{8}[+-]\d\d:\d\d`],
  ["msec", String.raw`\d+\.\d{3}`],
  ["request_time", String.raw`\d+\.\d{3}`],
  ["status", String.raw`\d{3}`],
]);
const LIST = /^upstream_(?:addr|status|\w+_time|response_length|bytes_\w+)$|forwarded_for$/;

/** A variable, and the text between it and the next. */
interface Field {
  name: string;
  value: RegExp;
  after: string;
}

const escaped = (text: string): string =>
  text.replace(/\W/g, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`);

function patternOf(name: string, before: string, after: string): string {
  const shape = SHAPES.get(name);
  if (shape) return shape;
  if (after.startsWith('"')) return String.raw`[^"\\]*(?:\\.[^"\\]*)*`;
  if (after === "" && name === "http_user_agent") return ".*";
  // The last value must not hold a separator either, or a client's text could push other fields into it.
  const end = escaped(after[0] ?? before.at(-1) ?? " ");
  if (LIST.test(name)) {
    const item = String.raw`(?:\[[\da-f:.]+\])?[^ ,${after === "" ? "" : end}]*`;
    const notNextField = /^(?:, | : )/.test(after) ? `(?!${escaped(after)})` : "";
    return `${item}(?:${notNextField}(?:, | : )${item})*`;
  }
  return name === "request" && after.startsWith(" ") ? "[^ ]+ [^ ]+ HTTP/[^ ]+|[^ ]*" : `[^${end}]*`;
}

function fieldsOf(template: string): { start: string; fields: Field[] } {
  const [start = "", ...rest] = template.split(/\$(\{\w+\}|\w+)/);
  const fields: Field[] = [];
  let [before, isJoined] = [start, false];
  for (let index = 0; index < rest.length; index += 2) {
    const [variable = "", after = ""] = rest.slice(index, index + 2);
    // Variables with nothing between them, such as `$host$request_uri`, can only be skipped as one.
    if (after === "" && index + 2 < rest.length) {
      isJoined = true;
      continue;
    }
    const name = isJoined ? "" : variable.replace(/[{}]/g, "").toLowerCase();
    fields.push({ name, value: new RegExp(patternOf(name, before, after), "y"), after });
    [before, isJoined] = [after, false];
  }
  return { start, fields };
}

/** Each field is matched once and never tried again, so no line can take long. */
function valuesOf(text: string, start: string, fields: Field[]): string[] | undefined {
  if (!text.startsWith(start)) return undefined;
  const values: string[] = [];
  let at = start.length;
  for (const { value, after } of fields) {
    value.lastIndex = at;
    if (!value.test(text) || !text.startsWith(after, value.lastIndex)) return undefined;
    values.push(text.slice(at, value.lastIndex));
    at = value.lastIndex + after.length;
  }
  return at === text.length ? values : undefined;
}

export function compileLogFormat(pasted: string): ReadFormat {
  const { start, fields } = fieldsOf(templateOf(pasted));
  const places = new Map(fields.map(({ name }, index) => [name, index]));
  const problems = NEEDED.filter(([, variables]) => !variables.some((name) => places.has(name))).map(
    ([what, variables]) => `--log-format: it lacks ${what}; expected ${variables.map((it) => `$${it}`).join(" or ")}`,
  );
  // In double quotes, a shell replaces each variable with nothing.
  if (fields.length === 0) {
    throw new InputError(["--log-format: it has no variable such as $status; put nginx's log_format in single quotes"]);
  }
  if (problems.length > 0) throw new InputError(problems);

  return (text, writtenAtMs) => {
    const values = valuesOf(text, start, fields);
    if (!values) return undefined;
    const get = (name: string): string | undefined => (places.has(name) ? values[places.get(name) ?? 0] : undefined);
    const [msec, iso] = [get("msec"), get("time_iso8601")];
    const named = [get("namespace"), get("service_name")].map(textOf);
    const line = {
      endMs: msec ? Math.round(Number(msec) * 1000) : iso ? isoTimeMs(iso) : commonTimeMs(get("time_local") ?? ""),
      hasWholeSeconds: !msec,
      status: Number(get("status")),
      service:
        textOf(get("proxy_alternative_upstream_name")) ||
        textOf(get("proxy_upstream_name")) ||
        (named[1] ? named.filter(Boolean).join("/") : textOf(get("proxy_host"))),
      isHead: get("request_method") === "HEAD" || Boolean(get("request")?.startsWith("HEAD ")),
      bodyBytes: get("body_bytes_sent"),
      seconds: get("request_time"),
      addresses: get("upstream_addr") ?? "",
      statuses: get("upstream_status"),
      lengths: get("upstream_response_length"),
      responseTimes: get("upstream_response_time"),
      connectTimes: get("upstream_connect_time"),
      headerTimes: get("upstream_header_time"),
    };
    return readNginx("nginx", line, writtenAtMs);
  };
}
