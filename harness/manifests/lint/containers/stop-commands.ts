/** The commands with which a hook tells a server to stop. */
import { imageOf } from "../../../model/kubernetes/image-name.js";
import type { Container } from "../../read/shapes.js";
import { startOf } from "./running.js";
import { programOf } from "../shell.js";

export interface Stop {
  /** What a message calls the server. */
  server: string;
  /** Whether the server takes no new connection after it. Otherwise it only begins to drain. */
  closes: boolean;
  /** Set if the command returns while the server finishes its requests, which SIGTERM would cut short. */
  graceful?: { command: string; process: string };
}

const stopped = (server: string): Stop => ({ server, closes: true });
const finishing = (server: string, command: string, process = server): Stop => ({
  server,
  closes: true,
  graceful: { command, process },
});

/** The signal at which each of these closes its port and finishes its requests. To others it means something else. */
const GRACEFUL_SIGNALS: Record<string, string> = {
  nginx: "QUIT",
  "php-fpm": "QUIT",
  unicorn: "QUIT",
  haproxy: "USR1",
  httpd: "WINCH",
  apache2: "WINCH",
};
const SERVER =
  /(?<![a-z])(nginx|php-fpm|unicorn|haproxy|httpd|apache2|envoy|caddy|traefik|gunicorn|uvicorn|puma|node|java|dotnet)(?![a-z]|[-_]\w*exporter)/;
const SIGNAL_NAMES: Record<string, string> = { 2: "INT", 3: "QUIT", 9: "KILL", 10: "USR1", 15: "TERM", 28: "WINCH" };

export const KILLERS = ["kill", "pkill", "killall"];

function signalOf(args: string[]): string {
  const line = ` ${args.join(" ")}`;
  const named =
    /\s(?:-s\s+|--signal[\s=])(\w+)/.exec(line) ?? /\s-(\d+|[A-Z][A-Z\d]+|(?:sig)\w+|term|quit|int|hup)\b/.exec(line);
  const name = (named?.[1] ?? "TERM").toUpperCase().replace(/^SIG/, "");
  return SIGNAL_NAMES[name] ?? name;
}

/** A signal to any other process, such as a worker beside the server, is no stop. */
function ofKill([program, ...args]: string[], container: Container): Stop | undefined {
  const target = args.filter((word) => !word.startsWith("-")).join(" ");
  const own = programOf(startOf(container));
  const isFirst = programOf([program ?? ""]) === "kill" ? args.includes("1") : args.includes(own);
  const { name, tag } = imageOf(container.image);
  const ofImage = tag.includes("fpm") ? "php-fpm" : name;
  const server = SERVER.exec(isFirst ? `${own} ${ofImage}` : target)?.[1];
  if (!server && !isFirst) return undefined;
  const signal = signalOf(args);
  if (server && GRACEFUL_SIGNALS[server] === signal)
    return finishing(server, isFirst ? `kill -${signal} 1` : `kill -${signal} $(pidof ${server})`);
  return ["TERM", "INT", "KILL"].includes(signal) ? stopped(server ?? "the server") : undefined;
}

/** A request to an admin endpoint of Envoy, or of a server that has copied its names. */
export function ofAdminPath(path: string): Stop | undefined {
  if (/\/(quitquitquit|abortabortabort)\b/.test(path)) return stopped("the server");
  if (path.includes("/drain_listeners")) return { server: "Envoy", closes: !path.includes("graceful") };
  return path.includes("/healthcheck/fail") ? { server: "Envoy", closes: false } : undefined;
}

/** Ports 15000 and 15020 belong to Istio's proxy, so a request to them does not stop the container that sends it. */
function ofRequest(args: string[], container: Container): Stop | undefined {
  const url = args.find((word) => /^(https?:\/\/)?(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])[:/]/.test(word));
  const isOfMesh = /:150[02]0\//.test(url ?? "") && container.name !== "istio-proxy";
  return url && !isOfMesh ? ofAdminPath(url) : undefined;
}

export function stopOf(words: string[], container: Container): Stop | undefined {
  const [program, args] = [programOf(words), words.slice(1)];
  const has = (...wanted: string[]): boolean => wanted.some((word) => args.includes(word));
  if (KILLERS.includes(program)) return ofKill(words, container);
  if (program === "curl" || program === "wget") return ofRequest(args, container);
  if (program === "nginx" || program === "openresty") {
    if (has("quit")) return finishing("nginx", `${program} -s quit`);
    return has("stop") ? stopped("nginx") : undefined;
  }
  if (/^(apache2?ctl|httpd|apache2)$/.test(program)) {
    const process = program.startsWith("apache2") ? "apache2" : "httpd";
    if (has("graceful-stop")) return finishing("Apache", `${program} -k graceful-stop`, process);
    return has("stop") ? stopped("Apache") : undefined;
  }
  if (/^(caddy|pumactl|catalina\.sh)$/.test(program) && has("stop", "halt")) return stopped("the server");
  const service = program === "service" || program === "supervisorctl" ? SERVER.exec(args.join(" "))?.[1] : undefined;
  return service && has("stop") ? stopped(service) : undefined;
}
