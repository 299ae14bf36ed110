/** What gateways and the tools that fetch their logs write between the requests. */
import { message, TCP, type Unread } from "./formats/format.js";
import { COMMON_TIME } from "./formats/times.js";

const TRAEFIK = message("Traefik's own log");
const ENVOY = message("Envoy's or Istio's own log");
const CONTROLLER = message("the controller's own log");
const LEVEL = "(?:trace|debug|info|warn|warning|error|critical|fatal|panic)";

const PATTERNS: [RegExp, Unread][] = [
  [/^[IWEF]\d{4} \d\d:\d\d:\d\d\.\d+ /, CONTROLLER],
  [/^(?:\d{4}\/\d\d\/\d\d \d\d:\d\d:\d\d|nginx:) \[[a-z]+\] /, message("nginx's error log")],
  [
    /^(?:-{40,}$|NGINX Ingress controller$|(?:Release|Build|Repository): {2,}\S+$|nginx version: )/,
    message("ingress-nginx's banner"),
  ],
  [/^\/docker-entrypoint\.sh: |^\d\d-[\w-]+\.sh: /, message("the start of nginx's image")],
  [new RegExp(String.raw`^(?:\[[^ \]]+\] ?)?\[${COMMON_TIME}\] ?(?:TCP|UDP) ?\d`), TCP],
  [/^(?:\d{4}-[\d:TZ.+-]+ )?(?:TRC|DBG|INF|WRN|ERR|FTL|PNC)(?: |$)|^time="[^"]+" level=[a-z]+ /, TRAEFIK],
  [
    /^(?:Version check is|Stats collection is|You will not be notified|Help us improve Traefik|More details\b.*traefik)/,
    TRAEFIK,
  ],
  [new RegExp(String.raw`^\[[\d :.-]+\]\[\d+\]\[${LEVEL}\]|^\d{4}-[\d:T.-]+Z\t${LEVEL}\t`), ENVOY],
  [/^Defaulted container "|^Found \d+ pods, using |^[+-] \S+ (?:\S+ )?› \S+$/, message("a note from kubectl or stern")],
];

export const messageOfText = (text: string): Unread | undefined => PATTERNS.find(([it]) => it.test(text))?.[1];

const IS_LEVEL = new RegExp(`^${LEVEL}$`);

export function messageOfJson({
  level,
  time,
  msg,
  message,
  error,
  scope,
}: Record<string, unknown>): Unread | undefined {
  if (typeof level !== "string" || !IS_LEVEL.test(level) || time === undefined) return undefined;
  if (!(msg || message || error)) return undefined;
  return scope === undefined ? CONTROLLER : ENVOY;
}
