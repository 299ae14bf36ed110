import type { Dispatcher } from "undici";
import type { Stream } from "../../../model/trial.js";
import { connectionsPerPod, forUrl, upstreamNames, type FlowSpec } from "../../messages.js";
import { createHolds, menuOf, type Holds, type Work } from "../holds.js";
import type { Ledger } from "../ledger.js";
import { SOME_POD, type Answer, type Request } from "../protocols/http1.js";
import { keptAlivePath } from "./kept-alive.js";
import { freshLink, keptAliveLink, nginxLink, type Link } from "./links.js";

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

export function createPath(
  spec: FlowSpec,
  index: number,
  nginx: Dispatcher,
  ledger: Pick<Ledger, "phase" | "addresses">,
): Path {
  const stream = spec.streams[index] as Stream;
  const menu = menuOf(spec, index);
  // The baseline waits for the warm-up's requests, and slow ones of the user's choosing can take minutes.
  const mayHold = (): boolean => (!spec.requests && !spec.slowRequestSeconds) || ledger.phase !== "warm-up";
  if (stream.via === "ingress") return ingressPath(nginx, () => ledger.addresses, createHolds(menu, mayHold));

  // Where no answer names its pod, the replicas are taken for one pod with all of their connections and held requests.
  const pods = spec.requests ? 1 : spec.replicas;
  const holds = createHolds({ ...menu, everyMs: (menu.everyMs * pods) / spec.replicas }, mayHold);
  if (stream.connection === "fresh") {
    const link = stream.via === "proxy" ? nginxLink(nginx, spec.service) : freshLink(spec.url ?? spec.service);
    const send = (request: Request): Promise<Answer> => link.send(spec.url ? aimedAt(spec.url, request) : request);
    return { next: (nowMs) => ({ work: holds.next(SOME_POD, nowMs), send }) };
  }

  const unused = upstreamNames(spec);
  const open = (): Link => {
    if (stream.via === "service") return keptAliveLink(spec.service);
    const name = unused.shift();
    return name ? nginxLink(nginx, name, () => unused.push(name)) : nginxLink(nginx, spec.service);
  };
  const perPod = (connectionsPerPod(spec) * spec.replicas) / pods;
  return keptAlivePath(open, holds, { perPod, replicas: pods, rate: spec.rate });
}

const aimedAt = (url: string, request: Request): Request => ({
  ...request,
  user: request.user && forUrl(url, request.user),
});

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
        send: (request) => nginxLink(nginx, target).send(request),
      };
    },
  };
}
