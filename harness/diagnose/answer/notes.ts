/** The limits of an answer, and the evidence that could not be used. */
import type { LogSummary } from "../../model/incident.js";
import { counted, duration } from "../../text/quantities.js";
import { hidesPods } from "../causes/behind-one-address.js";
import type { Given, Service } from "../service.js";
import type { Traffic } from "../tally/traffic.js";
import type { Group } from "./groups.js";

const MOST_SERVICES = 3;
/** Below this, cells that hold several failures change no cause. */
const EXACT_ENOUGH_MS = 16;

const nameOf = ({ name }: Service): string => name || "the service";

function ofService(service: Service, given: Given): string[] {
  const { pods, known, deployed, guessedWorkload } = service;
  const lacking = pods.filter(({ stopped, deleted }) => stopped && !deleted).length;
  const hasDeletions = known.some(({ deleted }) => deleted);
  return [
    given.known &&
      lacking > 0 &&
      (hasDeletions
        ? `${counted(lacking, "pod")} of ${nameOf(service)} fell silent with no deletion in the events. A pod that crashes or fails its readiness probe does that too.`
        : `The events and pods have no deletion of a pod of ${nameOf(service)}. They may be of another time, or its pods crashed.`),
    guessedWorkload &&
      `The events of ${guessedWorkload} are taken to be those of ${nameOf(service)}, since its pods were deleted just as these fell silent.`,
    given.deployed.length > 0 &&
      !deployed &&
      `The manifests are not used for ${nameOf(service)}, since no workload or Service in them has its name. Name the two with --service and --workload.`,
    hidesPods(service) &&
      `Pods of ${nameOf(service)} were deleted, but no address fell silent. The log may have the addresses of nodes or of a Service, or the new pods got the old addresses.`,
  ].filter((it) => typeof it === "string");
}

export function notesFor(
  groups: Group[],
  services: Service[],
  given: Given,
  traffic: Traffic,
  { formats }: LogSummary,
): string[] {
  const lost = groups.filter(({ reason }) => reason.belongsTo !== "neither").map(({ measures }) => measures.service);
  const shown = [...new Set([...lost, ...(services.length === 1 ? services : [])])].slice(0, MOST_SERVICES);
  const hasStops = services.some(({ pods }) => pods.some(({ stopped }) => stopped));
  const has = (...names: string[]): boolean => hasStops && formats.some((format) => names.includes(format));
  const { nearMs, othersMs } = traffic.widths;
  const isRough = nearMs > EXACT_ENOUGH_MS;
  const kept = isRough
    ? `their times are kept only to ${duration(nearMs)} near a pod's start or end, and to`
    : "those far from a pod's start or end are kept only to";
  return [
    ...shown.flatMap((service) => ofService(service, given)),
    Math.max(nearMs, othersMs) > EXACT_ENOUGH_MS &&
      `There are so many failures that ${kept} ${duration(othersMs)}. For exact times, narrow the log with --service, --since and --until.`,
    !isRough &&
      hasStops &&
      services.some(({ errorMs }) => errorMs >= 500) &&
      "The log has whole seconds, so each time can be wrong by half a second. kubectl logs --timestamps gives exact ones.",
    has("ingress-nginx", "nginx", "traefik-common", "alb") &&
      "This log shows an answer that was cut halfway as a success, so more requests may have been lost.",
    has("traefik-json", "traefik-common") &&
      "Traefik sends a request with no body again when a kept-alive connection breaks, and does not log that.",
    has("envoy", "istio") && "This log does not show a retry that rescued a request.",
  ].filter((it) => typeof it === "string");
}
