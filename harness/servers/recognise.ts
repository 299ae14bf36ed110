/** Which server a container runs. A wrong answer gives a wrong fix, so there is none when signs disagree. */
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
/** These are written in Go, but their users cannot change their code. */
const READY_MADE = /^(caddy|traefik|etcd|coredns|minio|prometheus|grafana|vault|consul|registry|oauth2-proxy|k6)\b/;

function matching(sign: "program" | "image" | "header", texts: string[]): { id: ServerId; text: string }[] {
  return SERVER_IDS.flatMap((id) => {
    const text = texts.find((it) => SERVERS[id][sign]?.test(it));
    return text === undefined ? [] : { id, text };
  });
}

function only(found: { id: ServerId; text: string }[], what: string): Omit<Recognised, "container"> | undefined {
  return found.length === 1 && found[0] ? { id: found[0].id, by: `its ${what} \`${found[0].text}\`` } : undefined;
}

function fromProcesses(container: SeenContainer, programs: string[], headers: string[]): ReturnType<typeof only> {
  const running = matching("program", programs);
  if (running.length > 0) return only(running, "process");
  if (container.hasGoServer) {
    const isOwn = !programs.some((program) => READY_MADE.test(program));
    return isOwn ? { id: "go", by: "the code of net/http's server in its program" } : undefined;
  }
  // A proxy passes on the headers of what is behind it, so the processes have to agree with them.
  const isNode = programs.some((program) => /^node(js)?\b/.test(program));
  const named = matching("header", headers).filter(({ id }) => id === (isNode ? "express" : "aspnet"));
  return only(named, "header");
}

/** `headers` are those of its own answers. */
export function recogniseContainer(container: SeenContainer, headers: string[] = []): Recognised | undefined {
  const { image, command, programs } = container;
  const { path, tag } = imageOf(image);
  // A command that lint does not know can start anything in the image.
  const ofManifest =
    command === undefined
      ? only(matching("image", [`${path.split("/").at(-1)}:${tag}`]), "image")
      : only(matching("program", [command]), "command");
  const named = matching("header", headers);
  // A proxy names itself in Server, and passes on the X-Powered-By of what is behind it.
  const ofServer = named.filter(({ text }) => text.startsWith("Server"));
  const found = programs
    ? fromProcesses(container, programs, headers)
    : (ofManifest ?? only(ofServer.length > 0 ? ofServer : named, "header"));
  return found && { ...found, by: found.by.replace(/:`$/, "`"), container };
}

export function recognisePod({ containers: [serving, ...others], headers }: SeenServer): ServersOfPod | undefined {
  const front = serving && recogniseContainer(serving, headers);
  if (!front) return undefined;
  const apps = others.flatMap((it) => recogniseContainer(it) ?? []).filter(({ id }) => id !== "go");
  return PROXIES.includes(front.id) && apps.length === 1 ? { front, behind: apps[0] } : { front };
}
