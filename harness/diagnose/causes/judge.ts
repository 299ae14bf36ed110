import type { Pod } from "../pods/pods.js";
import type { Service } from "../service.js";
import type { Fault } from "../tally/store.js";
import type { Traffic } from "../tally/traffic.js";
import { noPodJudgeOf, noRouteFaultsOf } from "./at-no-pod.js";
import { podJudgeOf } from "./at-pod.js";
import type { Reason } from "./reasons.js";

/** Tries that went wrong, and why. */
export interface Judged {
  fault: Fault;
  reason: Reason;
  service: Service;
  pod: Pod | undefined;
}

/** Every fault, whether it counts or is only evidence. */
export function judge(services: Service[], traffic: Traffic): Judged[] {
  const claimed = new Set<Fault>();
  return services.flatMap((service) => {
    const [judgeOf, ofNoPod] = [podJudgeOf(service), noPodJudgeOf(service)];
    const noRoute = noRouteFaultsOf(service, traffic).filter((fault) => !claimed.has(fault) && claimed.add(fault));
    return [
      ...service.pods.flatMap((pod) => {
        if (pod.faults.length === 0) return [];
        const reasonOf = judgeOf(pod);
        return pod.faults.flatMap((fault) => {
          const reason = reasonOf(fault);
          return reason ? { fault, reason, service, pod } : [];
        });
      }),
      ...[...service.unrouted, ...noRoute].map((fault) => ({ fault, reason: ofNoPod(fault), service, pod: undefined })),
    ];
  });
}
