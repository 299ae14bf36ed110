import type { Incident } from "../../../model/incident.js";
import { counted, figure } from "../../../text/quantities.js";
import type { Tone } from "../../content/table.js";
import { isAtStopOrStart } from "./groups.js";
import { firstFew, shortened } from "./names.js";
import { period } from "../../content/time/utc.js";

const SERVICES = { most: 3, width: 60 };

const rescuedAtStopOrStart = ({ failures }: Incident): number =>
  failures.filter(isAtStopOrStart).reduce((sum, { rescued }) => sum + rescued, 0);

/** How many of `all`, which the sentence before has counted, belong to a pod's stop or start. */
function share(part: number, all: number): string {
  if (all === 1) return `It ${part === 1 ? "belongs" : "does not belong"} to a pod's stop or start.`;
  const subject = part === 0 ? "None" : part === all ? "All" : figure(part);
  return `${subject} of them ${part <= 1 ? "belongs" : "belong"} to a pod's stop or start.`;
}

export function headline(incident: Incident): { text: string; tone: Tone } {
  const { requests, failed, failedAtStopOrStart, rescued } = incident;
  if (requests === 0) return { text: "No request was examined.", tone: "doubtful" };
  if (failed === 0) {
    return { text: `No request failed, of ${figure(requests)} examined.`, tone: rescued > 0 ? "doubtful" : "good" };
  }
  return {
    text: `${figure(failed)} of ${counted(requests, "request")} failed. ${share(failedAtStopOrStart, failed)}`,
    tone: failedAtStopOrStart > 0 ? "bad" : "doubtful",
  };
}

export function rescueNotes(incident: Incident): string[] {
  const { failed, rescued } = incident;
  if (rescued === 0) return failed > 0 ? ["The log shows no request that a retry rescued."] : [];
  const requests = counted(rescued, failed > 0 ? "other request" : "request");
  return [`A retry rescued ${requests}. ${share(rescuedAtStopOrStart(incident), rescued)}`];
}

/** The time and the services that the counts are of. */
export function scopeNotes({ requests, from, to, services }: Incident): string[] {
  if (requests === 0) return [];
  const names = services.map(({ name, failed }) => {
    const count = services.length > 1 && failed > 0 ? ` (${figure(failed)} failed)` : "";
    return shortened(name, SERVICES.width) + count;
  });
  const kind = services.length === 1 ? "service" : `${figure(services.length)} services:`;
  return [`${period(from, to)} · ${kind} ${firstFew(names, SERVICES.most)}`];
}
