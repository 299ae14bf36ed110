/** Which server a container runs. A wrong answer gives a wrong fix, so there is none when signs disagree. */
import { only } from "../basics/tally.js";
import { imageOf } from "../model/kubernetes/image-name.js";
import type { SeenContainer, SeenServer } from "../model/seen-server.js";
import { SERVER_IDS, SERVERS, type ServerId } from "./table.js";

export interface Recognised {
  id: ServerId;
  container: SeenContainer;
  /** Completes "Recognised by …". */
  by: string;
}

/** The server that gets the traffic, and the one that it passes requests to, if it is a proxy. */
export interface ServersOfPod {
  front: Recognised;
  behind?: Recognised;
}

const PROXIES: ServerId[] = ["nginx", "apache", "haproxy"];
/** These leave the `Server` header of what is behind them as it is. */
const PASS_SERVER_ON: ServerId[] = ["apache", "haproxy"];
/** These may have Go's server or another's headers, but their users cannot change their code. */
const READY_MADE =
  /^(caddy|traefik|envoy|varnishd?|squid|socat|etcd|coredns|minio|prometheus|grafana(-server)?|vault|consul|registry|oauth2-proxy|k6|([\w.-]*[-_])?exporter)$/;
/** These start a server and stop it in their own way, so its own fix does not apply. */
const MANAGER = /(^| )(supervisord|s6-svscan|runsvdir|kong|nginx-ingress(-controller)?|haproxy-ingress(-controller)?)$/;
const INTERPRETER = /^(node(js)?|(python|ruby|php)[\d.]*|java|dotnet)( |$)/;

type Found = Omit<Recognised, "container">;

function matching(sign: "program" | "image" | "header", texts: string[]): { id: ServerId; text: string }[] {
  return SERVER_IDS.flatMap((id) => {
    const text = texts.find((it) => SERVERS[id][sign]?.test(it));
    return text === undefined ? [] : { id, text };
  });
}

function namedBy(matches: { id: ServerId; text: string }[], what: string): Found | undefined {
  const match = only(matches);
  return match && { id: match.id, by: `its ${what} \`${match.text}\`` };
}

function fromProcesses({ hasGoServer }: SeenContainer, programs: string[], headers: string[]): Found | undefined {
  const running = matching("program", programs);
  if (running.length > 0) return namedBy(running, "process");
  if (programs.some((program) => READY_MADE.test(program))) return undefined;
  // A program in Go that starts an interpreter is a wrapper, such as one that fetches secrets.
  const isInterpreted = programs.some((program) => INTERPRETER.test(program));
  if (hasGoServer && !isInterpreted) return { id: "go", by: "the code of net/http's server in its program" };
  // A proxy passes on the headers of what is behind it, so the processes have to agree with them.
  const isNode = programs.some((program) => /^node(js)?( |$)/.test(program));
  const named = matching("header", headers).filter(({ id }) =>
    isNode ? id === "express" : id === "aspnet" && !isInterpreted,
  );
  return namedBy(named, "header");
}

const serverHeadersOf = (headers: string[]): string[] => headers.filter((it) => it.startsWith("Server:"));

function fromManifest({ image, command }: SeenContainer, name: string, headers: string[]): Found | undefined {
  // A command that lint does not know can start anything in the image.
  const declared =
    command === undefined
      ? namedBy(matching("image", [`${name}:${imageOf(image).tag}`]), "image")
      : namedBy(matching("program", [command]), "command");
  if (declared || READY_MADE.test(name) || READY_MADE.test(command ?? "")) return declared;
  // A proxy names itself in Server, and passes on the X-Powered-By of what is behind it.
  const ofServer = serverHeadersOf(headers);
  return namedBy(matching("header", ofServer.length > 0 ? ofServer : headers), "header");
}

/** `headers` are those of its own answers. */
export function recogniseContainer(container: SeenContainer, headers: string[] = []): Recognised | undefined {
  const { image, command = "", programs } = container;
  const name = imageOf(image).path.split("/").at(-1) ?? "";
  if ([name, command, ...(programs ?? [])].some((it) => MANAGER.test(it))) return undefined;
  const found = programs ? fromProcesses(container, programs, headers) : fromManifest(container, name, headers);
  // BusyBox has an httpd of its own.
  if (!found || (found.id === "apache" && name === "busybox")) return undefined;
  const namesAnother = matching("header", serverHeadersOf(headers)).some(({ id }) => id !== found.id);
  if (namesAnother && !PASS_SERVER_ON.includes(found.id)) return undefined;
  return { ...found, by: found.by.replace(/:`$/, "`"), container };
}

export function recognisePod({ containers: [serving, ...others], headers }: SeenServer): ServersOfPod | undefined {
  const front = serving && recogniseContainer(serving, headers);
  if (!front) return undefined;
  const apps = others.flatMap((it) => recogniseContainer(it) ?? []).filter(({ id }) => id !== "go");
  // If only a header names the server, and another container runs it, the answer may have come from that one.
  if (apps.some(({ id }) => id === front.id) && !recogniseContainer(serving)) return undefined;
  return PROXIES.includes(front.id) && apps.length === 1 ? { front, behind: apps[0] } : { front };
}

/** Whether the name of a program counts for or against a server. */
export const isSign = (program: string): boolean =>
  matching("program", [program]).length > 0 || MANAGER.test(program) || READY_MADE.test(program);
