import type { Incident, IncidentPod } from "../../../model/incident.js";
import { figure } from "../../../text/quantities.js";
import type { Column } from "../../content/table.js";
import { shortened } from "./names.js";
import { lagInWords } from "./route-lag.js";
import { dayOf, timeOfDay } from "../../content/time/utc.js";

const NONE = "-";
const ADDRESS_WIDTH = 47;

const hasChanged = ({ started, stopped }: IncidentPod): boolean => started || stopped;
const hasLost = ({ failed, rescued }: IncidentPod): boolean => failed + rescued > 0;

export function roleOf({ started, stopped }: Pick<IncidentPod, "started" | "stopped">): string {
  return started && stopped ? "started, stopped" : started ? "started" : stopped ? "stopped" : "stayed";
}

/** A pod that lost requests and stopped or started is worse than any other. */
export function worseFirst(a: IncidentPod, b: IncidentPod): number {
  const isSuspect = (pod: IncidentPod): number => Number(hasChanged(pod) && hasLost(pod));
  return (
    isSuspect(b) - isSuspect(a) ||
    b.failed - a.failed ||
    b.rescued - a.rescued ||
    (b.routeLag?.seconds ?? -1) - (a.routeLag?.seconds ?? -1) ||
    Number(b.stopped) - Number(a.stopped) ||
    Number(b.started) - Number(a.started)
  );
}

/** The pods that stopped, started or failed. */
export const worstPods = ({ pods }: Incident): IncidentPod[] =>
  pods.filter((pod) => hasChanged(pod) || hasLost(pod)).sort(worseFirst);

export const stopsAndStartsNotes = ({ requests, pods }: Incident): string[] =>
  requests > 0 && !pods.some(hasChanged) ? ["No pod was seen to stop or start."] : [];

/** The columns in which one of `rows` has something to show. */
export function podColumns({ from, to }: Incident, rows: IncidentPod[], nameWidth: number): Column<IncidentPod>[] {
  const left = (title: string, text: (pod: IncidentPod) => string | null): Column<IncidentPod> => ({
    title,
    align: "left",
    text: (pod) => text(pod) ?? NONE,
  });
  const time = (title: string, timeOf: (pod: IncidentPod) => string | null): Column<IncidentPod> =>
    left(title, (pod) => {
      const at = timeOf(pod);
      if (at === null) return null;
      return dayOf(from) === dayOf(to) ? timeOfDay(at) : `${dayOf(at).slice(5)} ${timeOfDay(at)}`;
    });
  const hasManyServices = new Set(rows.map(({ service }) => service)).size > 1;
  const columns: Column<IncidentPod>[] = [
    left("Service", ({ service }) => (hasManyServices ? shortened(service, nameWidth) : null)),
    left("Pod", ({ name }) => name && shortened(name, nameWidth)),
    left("Address", ({ address }) => shortened(address, ADDRESS_WIDTH)),
    left("Change", roleOf),
    time("Deleted", ({ deletedAt }) => deletedAt),
    time("Last request", ({ stopped, lastRequestAt }) => (stopped ? lastRequestAt : null)),
    time("Cut", ({ cutAt }) => cutAt),
    left("Route lag", ({ routeLag }) => routeLag && lagInWords(routeLag)),
    { title: "Failed", align: "right", text: ({ failed }) => figure(failed) },
    { title: "Rescued", align: "right", text: ({ rescued }) => figure(rescued) },
  ];
  return columns.filter((column) => rows.some((pod) => column.text(pod) !== NONE));
}
