import type { Holds } from "../holds.js";
import type { Link } from "./links.js";
import type { Path, Trip } from "./paths.js";

interface Lane {
  number: number;
  link: Link;
  busy: boolean;
  /** The pod that answered last. */
  pod?: string;
}

interface Size {
  perPod: number;
  replicas: number;
  /** Requests a second. */
  rate: number;
}

// Closing a connection that is about to be needed would turn a fast stream into one of fresh connections.
const RESERVE_SECONDS = 0.05;

/** A stream's kept-alive connections: `perPod` to each replica, and more whenever all are busy, since nothing may queue. */
export function keptAlivePath(open: () => Link, holds: Holds, { perPod, replicas, rate }: Size): Path {
  // The one that has been idle longest comes first.
  const lanes = new Set<Lane>();
  const wanted = perPod * replicas;
  const reserve = Math.floor(rate * RESERVE_SECONDS);
  const countOf = (pod: string | undefined): number => [...lanes].filter((lane) => lane.pod === pod).length;
  const idleLanes = (): Lane[] => [...lanes].filter((lane) => !lane.busy);
  let spreading = true;
  let mayOpen = false;
  let opened = 0;

  function tripOn(lane: Lane, nowMs: number): Trip {
    lane.busy = true;
    lanes.add(lane);
    return {
      link: lane.number,
      work: holds.next(lane.pod, nowMs),
      async send(request) {
        const answer = await lane.link.send(request);
        Object.assign(lane, { busy: false, pod: answer.pod });
        const isSpare =
          (spreading || (lanes.size > wanted && idleLanes().length > reserve)) && countOf(lane.pod) > perPod;
        lanes.delete(lane);
        if (answer.error || isSpare) lane.link.close();
        else lanes.add(lane);
        return answer;
      },
    };
  }

  const newLane = (): Lane => ({ number: ++opened, link: open(), busy: false });

  return {
    next(nowMs) {
      const idle = idleLanes();
      const dueAHold = idle.find(({ pod }) => pod !== undefined && holds.isDue(pod, nowMs));
      // Every other turn at most, or the open ones would go idle while lost ones are replaced.
      mayOpen = !mayOpen;
      const longestIdle = mayOpen && lanes.size < wanted ? undefined : idle[0];
      return tripOn(dueAHold ?? longestIdle ?? newLane(), nowMs);
    },
    spread: (nowMs) => (lanes.size < wanted ? tripOn(newLane(), nowMs) : undefined),
    isSpread() {
      const pods = new Set([...lanes].flatMap(({ pod }) => pod ?? []));
      return [...pods].filter((pod) => countOf(pod) >= perPod).length >= replicas;
    },
    stopSpreading: () => void (spreading = false),
    close: () => lanes.forEach((lane) => lane.link.close()),
  };
}
