import { LONGEST_IDLE_SECONDS } from "../../connections.js";
import type { Client, Link, Send } from "../protocols/client.js";

/** A balancer's kept-alive connections to each pod. One that is no longer used closes as idle. */
interface Pool {
  /** A connection for one request, and its number. No request may queue, so one is opened whenever all are busy. */
  take(address: string, nowMs: number): { link: number; send: Send };
  /** For when every request has ended. */
  close(): void;
}

interface Connections {
  /** The one that was used last comes last. */
  idle: (Link & { number: number; usedAtMs: number })[];
  busy: number;
}

export function createPool(client: Client): Pool {
  const byAddress = new Map<string, Connections>();
  let opened = 0;
  const closeIdle = ({ idle }: Connections): void => idle.splice(0).forEach((link) => link.close());
  return {
    take(address, nowMs) {
      const own = byAddress.get(address) ?? { idle: [], busy: 0 };
      byAddress.set(address, own);
      // A spare connection can be just as old as the server's idle timeout. That race says nothing about a shutdown.
      const idleMs = nowMs - (own.idle.at(-1)?.usedAtMs ?? nowMs);
      if (own.busy > 0 && idleMs > LONGEST_IDLE_SECONDS * 1000) closeIdle(own);
      const link = own.idle.pop() ?? { number: ++opened, ...client.keptAlive(address) };
      own.busy++;
      return {
        link: link.number,
        async send(request) {
          const outcome = await link.send(request);
          own.busy--;
          if (outcome.kind === "broken") link.close();
          else own.idle.push({ ...link, usedAtMs: performance.now() });
          return outcome;
        },
      };
    },
    close: () => byAddress.forEach(closeIdle),
  };
}
