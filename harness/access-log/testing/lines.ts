/** Writes a request as each gateway would log it. What a format cannot show is lost, as it is in a real log. */
import type { LogFormat } from "../../model/incident.js";
import type { Attempt, LoggedRequest } from "../request.js";

/** No output may hold any of these. */
export const CLIENT = { address: "203.0.113.77", path: "/cart?token=secret-query", agent: "secret-agent/1.0" };
type Client = typeof CLIENT;

/** The `--log-format` of the format `nginx`. */
export const NGINX_LOG_FORMAT =
  '$msec $remote_addr "$request" "$http_user_agent" $status $request_time $proxy_upstream_name to=$upstream_addr ' +
  "status=$upstream_status connect=$upstream_connect_time header=$upstream_header_time took=$upstream_response_time";

const tookMs = ({ attempts }: LoggedRequest) => attempts.reduce((sum, it) => sum + it.tookMs, 0);
const endMs = (request: LoggedRequest) => request.startMs + tookMs(request);
const seconds = (ms: number) => (ms / 1000).toFixed(3);
const iso = (ms: number) => new Date(ms).toISOString();
const isPods = ({ ending }: Attempt) => ending === "answered" || ending === "app-error";
const isCutBody = ({ ending, status }: Attempt) => ending.startsWith("dropped") && status > 0 && status < 500;
const retriesOf = ({ attempts, unnamedRetries = 0 }: LoggedRequest) =>
  Math.max(attempts.length - 1, 0) + unnamedRetries;

function commonTime(ms: number) {
  const [, day, month, year, time] = new Date(ms).toUTCString().split(" ");
  return `${day}/${month}/${year}:${time} +0000`;
}

function nginxFields(request: LoggedRequest, client: Client) {
  const escaped = (text: string) => text.replace(/["\\]/g, (it) => (it === '"' ? "\\x22" : "\\x5C"));
  const hasAnswer = (attempt: Attempt) => isPods(attempt) || isCutBody(attempt);
  const noPod: Attempt = { address: "0.0.0.1:80", ending: "not-connected", status: 502, tookMs: 0 };
  const tries = request.unrouted === "no-pod" ? [noPod] : request.attempts;
  const list = (valueOf: (attempt: Attempt) => unknown) => tries.map(valueOf).join(", ") || "-";
  return {
    request: `"POST ${escaped(client.path)} HTTP/1.1"`,
    agent: `"${escaped(client.agent)}"`,
    addresses: list((it) => it.address),
    statuses: list((it) => (it.ending === "abandoned" ? "-" : it.status)),
    lengths: list((it) => (hasAnswer(it) ? 150 : 0)),
    times: list((it) => seconds(it.tookMs)),
    connects: list((it) => (["not-connected", "no-answer"].includes(it.ending) ? "-" : "0.000")),
    headers: list((it) => (hasAnswer(it) ? seconds(it.tookMs) : "-")),
  };
}

function traefikBytes({ attempts, status, unrouted }: LoggedRequest) {
  const last = attempts.at(-1);
  if (!last) return unrouted === "no-pod" ? 20 : unrouted === "no-route" ? 19 : 150;
  return isPods(last) ? 150 : ({ 499: 21, 500: 21, 502: 11, 504: 15 }[status] ?? 150);
}

const ENVOY_FLAGS = {
  "not-connected": "UF",
  dropped: "UC",
  "no-answer": "LR",
  "timed-out": "UT",
  abandoned: "DC",
  "no-pod": "UH",
  "no-route": "NR",
  "gateway-error": "UO",
};

function envoyFields(request: LoggedRequest) {
  const last = request.attempts.at(-1);
  return {
    status: last?.ending === "abandoned" ? 0 : request.status,
    flags: ENVOY_FLAGS[last?.ending ?? request.unrouted] ?? "-",
    details: last && isPods(last) ? "via_upstream" : "-",
    host: last?.address ?? "-",
  };
}

function envoyText(request: LoggedRequest, client: Client, inserted: string, authority: string) {
  const { status, flags, host } = envoyFields(request);
  const first = `[${iso(request.startMs)}] "POST ${client.path} HTTP/1.1" ${status} ${flags}${inserted}`;
  return `${first} 2 150 ${Math.round(tookMs(request))} - "${client.address}" "${client.agent}" "7d1f" "${authority}" "${host}"`;
}

const WRITERS: Record<LogFormat, (request: LoggedRequest, client: Client) => string> = {
  "ingress-nginx"(request, client) {
    const it = nginxFields(request, client);
    const combined = `${client.address} - - [${commonTime(endMs(request))}] ${it.request} ${request.status} 150 "-" ${it.agent}`;
    const upstream = `${it.addresses} ${it.lengths} ${it.times} ${it.statuses}`;
    return `${combined} 310 ${seconds(tookMs(request))} [${request.service}] [] ${upstream} 7d1f0c9a`;
  },
  nginx(request, client) {
    const it = nginxFields(request, client);
    const first = `${seconds(endMs(request))} ${client.address} ${it.request} ${it.agent} ${request.status}`;
    const upstream = `to=${it.addresses} status=${it.statuses} connect=${it.connects} header=${it.headers} took=${it.times}`;
    return `${first} ${seconds(tookMs(request))} ${request.service || "-"} ${upstream}`;
  },
  "traefik-json"(request, client) {
    const last = request.attempts.at(-1);
    const hasOrigin = last && !isCutBody(last);
    return JSON.stringify({
      ClientHost: client.address,
      DownstreamContentSize: traefikBytes(request),
      DownstreamStatus: request.status,
      Duration: Math.round(tookMs(request) * 1e6),
      OriginContentSize: hasOrigin ? traefikBytes(request) : 0,
      OriginStatus: hasOrigin ? request.status : 0,
      RequestContentSize: last?.ending === "dropped" ? 2 : 0,
      RequestPath: client.path,
      RetryAttempts: retriesOf(request),
      RouterName: request.service || undefined,
      ServiceAddr: last?.address,
      ServiceName: last && request.service,
      StartUTC: iso(request.startMs),
      level: "info",
      msg: "",
      "request_User-Agent": client.agent,
      time: iso(endMs(request)).replace(/\.\d+/, ""),
    });
  },
  "traefik-common"(request, client) {
    const last = request.attempts.at(-1);
    const first = `${client.address} - - [${commonTime(request.startMs)}] "POST ${client.path} HTTP/1.1" ${request.status}`;
    const route = `"${request.service || "-"}" "${last ? `http://${last.address}` : "-"}"`;
    return `${first} ${traefikBytes(request)} "-" "${client.agent}" 41 ${route} ${Math.floor(tookMs(request))}ms`;
  },
  envoy: (request, client) => envoyText(request, client, "", request.service || "-"),
  istio(request, client) {
    const first = envoyText(request, client, ` ${envoyFields(request).details} - "-"`, "shop.example");
    return `${first} ${request.service || "-"} 10.244.0.2:40112 10.244.0.2:8080 ${client.address}:51000 - default`;
  },
  "envoy-json"(request, client) {
    const { status, flags, details, host } = envoyFields(request);
    return JSON.stringify({
      ":authority": "shop.example",
      downstream_remote_address: `${client.address}:51000`,
      duration: Math.round(tookMs(request)),
      protocol: "HTTP/1.1",
      response_code: status,
      response_code_details: details,
      response_flags: flags,
      start_time: iso(request.startMs),
      upstream_cluster: request.service || null,
      upstream_host: host === "-" ? null : host,
      upstream_request_attempt_count: retriesOf(request) + 1,
      "user-agent": client.agent,
      "x-envoy-origin-path": client.path,
    });
  },
  alb(request, client) {
    const last = request.attempts.at(-1);
    const quoted = (text: string) => JSON.stringify(text);
    const wasSent = last && !["not-connected", "no-answer"].includes(last.ending);
    const times =
      last && isPods(last) ? `0.000 ${seconds(tookMs(request))} 0.000` : wasSent ? "0.000 -1 -1" : "-1 -1 -1";
    const statuses = `${last?.ending === "abandoned" ? 460 : request.status} ${last && isPods(last) ? last.status : "-"}`;
    const group = `arn:aws:elasticloadbalancing:eu-west-1:000000000000:targetgroup/${request.service}/0a1b2c`;
    return [
      `http ${iso(endMs(request))} app/shop/3d4e5f ${client.address}:51000 ${last?.address ?? "-"} ${times} ${statuses} 310 150`,
      `${quoted(`POST http://shop.example:80${client.path} HTTP/1.1`)} ${quoted(client.agent)} - -`,
      `${request.service ? group : "-"} "Root=1-7d1f" "-" "-" 1 ${iso(request.startMs)} "forward" "-" "-"`,
    ].join(" ");
  },
};

export const FORMATS = Object.keys(WRITERS) as LogFormat[];

/** `startMs` is taken as exact. Only nginx's formats name the pods of retries. */
export const lineOf = (format: LogFormat, request: LoggedRequest, client = CLIENT): string =>
  WRITERS[format](request, client);
