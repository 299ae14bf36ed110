/** A gateway that sends to nodes or to a Service logs addresses that outlive every pod. Only the events show the stops. */
import { latestAt } from "../../analysis/digest/sorted.js";
import { KUBERNETES_GRACE_SECONDS } from "../../model/kubernetes/objects.js";
import { deletionsInLog, deletionsOf } from "../pods/deletions.js";
import { isBroken } from "../pods/lives.js";
import type { Service } from "../service.js";
import { totalOf, type Cell } from "../tally/cells.js";
import type { Fault } from "../tally/store.js";
import { isSurprising } from "./stands-out.js";

const AFTER_GRACE_MS = 5000;

/** Whether pods were deleted during the log, and yet no address fell silent. */
export function hidesPods({ pods, known, tries }: Service): boolean {
  return (
    pods.length > 0 &&
    !pods.some((it) => it.stopped || it.started || it.pod) &&
    deletionsInLog(known, tries, AFTER_GRACE_MS).length > 0
  );
}

/** Returns a function that says whether a failure is one of those that gather after the deletions. */
export function behindOneAddress(service: Service): (fault: Fault) => boolean {
  if (!hidesPods(service)) return () => false;
  const { pods, known, deployed, errorMs } = service;
  const deletions = deletionsOf(known);
  const windowMs = (deployed?.graceSeconds ?? KUBERNETES_GRACE_SECONDS) * 1000 + AFTER_GRACE_MS;
  const isAfterOne = (atMs: number): boolean =>
    atMs - (latestAt(deletions, atMs + errorMs + 1000)?.atMs ?? -Infinity) <= windowMs;
  function split(cells: Cell[], timeOf: (cell: Cell) => number): { inside: number; outside: number } {
    const inside = totalOf(cells.filter((cell) => isAfterOne(timeOf(cell))));
    return { inside, outside: totalOf(cells) - inside };
  }
  const broken = pods.flatMap(({ faults }) => faults.filter(isBroken));
  const faults = split(broken, (cell) => cell.lastEndMs);
  const requests = split(
    pods.flatMap((pod) => pod.requests),
    (cell) => cell.firstStartMs,
  );
  const expected = (requests.inside * faults.outside) / Math.max(1, requests.outside);
  const gathers = faults.outside === 0 || isSurprising(faults.inside, expected, true);
  return (fault) => gathers && isAfterOne(fault.lastEndMs);
}
