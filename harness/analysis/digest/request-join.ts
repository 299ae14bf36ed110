import type { AppEntry, NginxEntry, ProbeEntry, Stamped } from "../../record/entries.js";
import type { SentRequest, Request } from "../../record/requests.js";
import { createRequestTable } from "./request-table.js";

type Probed<Type> = Stamped<ProbeEntry & { type: Type }>;

const hasTime = (variable: string): boolean => /\d/.test(variable);

/** Joins what the probe, nginx and the apps say of each request, by its id. The probe's entries must come first. */
export function createRequestJoin() {
  const table = createRequestTable();
  const open = new Set<Request>();
  const lastOnLink = new Map<string, Request>();
  let lastMs = 0;

  return {
    start({ id, repeat, stream, phase, atMs, lateMs, workMs, target, link }: Probed<"start">) {
      const request = Object.assign(table.add(id), { repeat, stream, phase, startMs: atMs, lateMs, workMs, target });
      open.add(request);
      if (link === undefined) return;
      // Each probe numbers its own connections, so the name includes the probe.
      const linkName = `${/\.p\d+-/.exec(id)?.[0] ?? ""}${repeat}.${stream}.${link}`;
      request.previous = lastOnLink.get(linkName);
      lastOnLink.set(linkName, request);
    },

    end({ id, atMs, error, pod, localPort, failedPort, connected }: Probed<"end">) {
      const request = table.find(id);
      if (!request) return;
      open.delete(request);
      request.endMs = atMs;
      request.error = error;
      request.pod = pod;
      request.answeredByPod = pod !== undefined;
      request.port = localPort ?? failedPort;
      request.connected = localPort === undefined ? connected : true;
    },

    /** Notes that the probe's record goes on at least until then. */
    reach: (atMs: number) => void (lastMs = atMs),

    proxied({ id, connectTime, headerTime }: NginxEntry) {
      const request = table.find(id);
      if (!request) return;
      request.connected = hasTime(connectTime);
      request.answeredByPod ||= hasTime(headerTime);
    },

    arrived({ id, pod, atMs }: Stamped<AppEntry & { type: "request" }>) {
      const request = table.find(id);
      if (!request) return;
      request.pod ??= pod;
      if (request.pod === pod) request.arrivedMs = atMs;
    },

    finish(): { requests: Request[]; unended: SentRequest[] } {
      const ended = open.size === 0 ? table.all : table.all.filter((request) => !open.has(request));
      // Several probes are read in turn, and k6 reports a script's request only when it has ended.
      const isInOrder = ended.every(({ startMs }, index) => startMs >= (ended[index - 1]?.startMs ?? 0));
      return {
        requests: isInOrder ? ended : ended.toSorted((a, b) => a.startMs - b.startMs),
        unended: [...open].map((request) => Object.assign(request, { endMs: lastMs })),
      };
    },
  };
}
