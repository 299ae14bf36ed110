import { EnvironmentError } from "../../basics/errors.js";
import type { FreeRoom } from "../../cluster/nodes/free-room.js";
import { FREE_MEMORY, RAISE_INSTANCES, roomFor, type Footprint } from "../../model/room.js";
import { counted, figure } from "../../text/quantities.js";

/** With no `free`, the cluster is not on this machine, and anything fits. */
export function fitsIn(free: FreeRoom | undefined, footprint: Footprint): boolean {
  if (!free) return true;
  const needed = roomFor(footprint, free.hasCgroupV2);
  return needed.inotifyInstances <= free.inotifyInstances && needed.memoryMib <= free.memoryMib;
}

/** @throws EnvironmentError if a round with only this trial or claim does not fit. Its pods would fail for our reasons. */
export function checkFitsAlone(id: string, free: FreeRoom | undefined, footprint: Footprint): void {
  if (!free || fitsIn(free, footprint)) return;
  const { inotifyInstances, memoryMib } = roomFor(footprint, free.hasCgroupV2);
  throw new EnvironmentError(
    inotifyInstances > free.inotifyInstances
      ? `Not enough inotify instances: ${id} needs ${inotifyInstances} even in a round of its own, and ${free.inotifyInstances} are free. ${RAISE_INSTANCES}`
      : `Not enough memory: ${id} needs ${figure(memoryMib)} MiB even in a round of its own, and ${figure(free.memoryMib)} MiB are available. ${FREE_MEMORY}`,
  );
}

/** Says what the lack of room costs, if anything. `roundsWith` plans the same work in other room. */
export function describeCost(free: FreeRoom, roundsWith: (free: FreeRoom) => number): string | undefined {
  const rounds = roundsWith(free);
  const lacks = [
    {
      more: { inotifyInstances: Infinity },
      has: `${counted(free.inotifyInstances, "inotify instance")} free`,
      fix: RAISE_INSTANCES,
    },
    { more: { memoryMib: Infinity }, has: `${figure(free.memoryMib)} MiB of memory available`, fix: FREE_MEMORY },
  ];
  for (const { more, has, fix } of lacks) {
    const fewer = roundsWith({ ...free, ...more });
    const saved = Math.round(100 * (1 - fewer / rounds));
    if (fewer < rounds)
      return `With ${has}, this takes ${rounds} rounds. With more it would take ${fewer}, and up to ${saved}% less time. ${fix}`;
  }
  return undefined;
}
