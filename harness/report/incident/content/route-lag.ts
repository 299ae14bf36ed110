import type { Incident, RouteLag } from "../../../model/incident.js";
import { counted, seconds } from "../../../text/quantities.js";

export function lagInWords(lag: RouteLag): string {
  return lag.is === "measured" ? `${seconds(lag.seconds * 1000)}, measured` : `at least ${seconds(lag.seconds * 1000)}`;
}

/** It is null if no pod stopped. */
export function routeLagOf({ routeLagSeconds, routeLagIs, pods }: Incident): { value: string; notes: string[] } | null {
  if (routeLagSeconds === null || routeLagIs === null) {
    if (!pods.some(({ stopped }) => stopped)) return null;
    return { value: "not known", notes: ["Nothing shows how long requests still came after a pod was told to stop."] };
  }
  const lags = pods.flatMap(({ routeLag }) => routeLag ?? []).sort((a, b) => b.seconds - a.seconds);
  const among = lags.length > 1 ? ` It is the longest of ${counted(lags.length, "pod")}.` : "";
  const why = routeLagIs === "measured" ? undefined : lags[0]?.why;
  return {
    value: lagInWords({ seconds: routeLagSeconds, is: routeLagIs }),
    notes: [`Requests still came for that long to a pod that was stopping.${among}`, ...(why ? [why] : [])],
  };
}
