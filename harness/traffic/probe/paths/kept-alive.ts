import type { Link } from "../protocols/client.js";
import type { WorkPicker } from "../request-mix.js";
import type { NextRequest, Sender } from "./sender.js";

interface PooledLink extends Link {
  number: number;
  busy: boolean;
  /** The pod that answered last. */
  pod?: string;
}

// Closing a connection that is about to be needed would turn a fast stream into one of fresh connections.
const RESERVE_SECONDS = 0.05;

/** Keeps `perPod` connections to each replica. No request may queue, so it opens more whenever all are busy. */
export function keptAliveSender(
  open: () => Link,
  picker: WorkPicker,
  { perPod, replicas, rate }: { perPod: number; replicas: number; rate: number },
): Sender {
  // The one that has been idle longest comes first.
  const links = new Set<PooledLink>();
  const wanted = perPod * replicas;
  const reserve = Math.floor(rate * RESERVE_SECONDS);
  const countOf = (pod: string | undefined): number => [...links].filter((link) => link.pod === pod).length;
  const idleLinks = (): PooledLink[] => [...links].filter((link) => !link.busy);
  let spreading = true;
  let mayOpen = false;
  let opened = 0;

  function requestOn(link: PooledLink, nowMs: number): NextRequest {
    link.busy = true;
    links.add(link);
    return {
      link: link.number,
      work: picker.next(link.pod, nowMs),
      async send(request) {
        const outcome = await link.send(request);
        Object.assign(link, { busy: false, pod: outcome.pod });
        const isSpare =
          (spreading || (links.size > wanted && idleLinks().length > reserve)) && countOf(link.pod) > perPod;
        links.delete(link);
        if (outcome.kind !== "ok" || isSpare) link.close();
        else links.add(link);
        return outcome;
      },
    };
  }

  const newLink = (): PooledLink => ({ number: ++opened, busy: false, ...open() });

  return {
    next(nowMs) {
      const idle = idleLinks();
      const dueSlow = idle.find(({ pod }) => pod !== undefined && picker.isSlowDue(pod, nowMs));
      // Lost connections are replaced on every other request at most, or the open ones would go idle meanwhile.
      mayOpen = !mayOpen;
      const longestIdle = mayOpen && links.size < wanted ? undefined : idle[0];
      return requestOn(dueSlow ?? longestIdle ?? newLink(), nowMs);
    },
    spread: (nowMs) => (links.size < wanted ? requestOn(newLink(), nowMs) : undefined),
    isSpread() {
      const pods = new Set([...links].flatMap(({ pod }) => pod ?? []));
      return [...pods].filter((pod) => countOf(pod) >= perPod).length >= replicas;
    },
    stopSpreading: () => void (spreading = false),
    close: () => links.forEach((link) => link.close()),
  };
}
