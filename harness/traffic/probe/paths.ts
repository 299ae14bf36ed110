import type { Dispatcher } from "undici";
import type { Stream } from "../../scenario/trial.js";
import { connectionsPerPod, upstreamNames, type FlowSpec } from "../protocol.js";
import { createHolds, type Holds, type Work } from "./holds.js";
import { keptAlivePath } from "./kept-alive.js";
import { directLink, nginxLink, type Link } from "./links.js";
import type { Answer, Request } from "./send.js";

/** The way that one request will go, and what it asks for. */
export interface Trip {
  work: Work;
  /** The pod's address, on the one path that picks it. */
  target?: string;
  /** Which of its stream's kept-alive connections it takes. */
  link?: number;
  send(request: Request): Promise<Answer>;
}

/** How the requests of one stream reach the app. The optional parts are those of kept-alive connections. */
export interface Path {
  next(nowMs: number): Trip;
  /** An extra warm-up request on a new connection, while some pod lacks its share of them. */
  spread?(nowMs: number): Trip | undefined;
  isSpread?(): boolean;
  stopSpreading?(): void;
  close?(): void;
}

export function createPath(stream: Stream, spec: FlowSpec, nginx: Dispatcher, readyAddresses: () => string[]): Path {
  // Through nginx, a reset and a close are the same 502.
  const holds = createHolds({ enabled: spec.holds, largeBodies: stream.via === "service" });
  if (stream.via === "ingress") return ingressPath(nginx, readyAddresses, holds);

  if (stream.connection === "fresh") {
    const open = (): Link =>
      stream.via === "service" ? directLink(spec.service, false) : nginxLink(nginx, spec.service);
    return { next: (nowMs) => ({ work: holds.next("any", nowMs), send: (request) => sendOnce(open(), request) }) };
  }

  const unused = upstreamNames(spec);
  const open = (): Link => {
    if (stream.via === "service") return directLink(spec.service, true);
    const name = unused.shift();
    return name ? nginxLink(nginx, name, () => unused.push(name)) : nginxLink(nginx, spec.service);
  };
  return keptAlivePath(open, holds, connectionsPerPod(spec), spec.replicas);
}

function ingressPath(nginx: Dispatcher, readyAddresses: () => string[], holds: Holds): Path {
  let turn = 0;
  return {
    next(nowMs) {
      const addresses = readyAddresses();
      // With no address, nginx answers 503.
      const target = addresses[turn++ % addresses.length] ?? "";
      return {
        work: holds.next(target, nowMs),
        target,
        send: (request) => sendOnce(nginxLink(nginx, target), request),
      };
    },
  };
}

async function sendOnce(link: Link, request: Request): Promise<Answer> {
  const answer = await link.send(request);
  link.close();
  return answer;
}
