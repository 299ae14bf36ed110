import { RESCUED } from "../../model/gateway.js";
import type { AppEntry, GatewayEntry, NginxEntry, ProbeEntry, Stamped } from "../../record/entries.js";
import type { SentRequest, Request } from "../../record/requests.js";
import { createRequestTable } from "./request-table.js";

export interface RequestJoin {
  start(entry: Stamped<ProbeEntry & { type: "start" }>): void;
  end(entry: Stamped<ProbeEntry & { type: "end" }>): void;
  opened(entry: Stamped<ProbeEntry & { type: "opened" }>): void;
  /** Notes that the probe's record goes on at least until then. */
  reach(atMs: number): void;
  proxied(entry: NginxEntry): void;
  routed(entry: GatewayEntry & { type: "request" }): void;
  attempted(entry: Stamped<GatewayEntry & { type: "attempt" }>): void;
  arrived(entry: Stamped<AppEntry & { type: "request" }>): void;
  finish(): { requests: Request[]; unended: SentRequest[] };
}

const hasTime = (variable: string): boolean => /\d/.test(variable);

/** Joins what the probe, the proxies and the apps say of each request, by its id. The probe's entries must come first. */
export function createRequestJoin(): RequestJoin {
  const table = createRequestTable();
  const open = new Set<Request>();
  const lastOnLink = new Map<string, Request>();
  const attempted = new Set<Request>();
  let lastMs = 0;

  return {
    start({ id, repeat, stream, phase, atMs, lateMs, workMs, target, link }) {
      const request = Object.assign(table.add(id), { repeat, stream, phase, startMs: atMs, lateMs, workMs, target });
      open.add(request);
      if (link === undefined) return;
      // Each probe numbers its own connections, so the name includes the probe.
      const linkName = `${/\.p\d+-/.exec(id)?.[0] ?? ""}${repeat}.${stream}.${link}`;
      request.previous = lastOnLink.get(linkName);
      lastOnLink.set(linkName, request);
    },

    end({ id, atMs, error, pod, localPort, failedPort, connected, notLost, phase }) {
      const request = table.find(id);
      if (!request) return;
      open.delete(request);
      request.endMs = atMs;
      request.error = error;
      request.notLost = notLost;
      if (phase) request.phase = phase;
      request.pod = pod;
      request.answeredByPod = pod !== undefined;
      request.port = localPort ?? failedPort;
      request.connected = localPort === undefined ? connected : true;
    },

    opened({ id, atMs }) {
      const request = table.find(id);
      if (request) request.openedMs = atMs;
    },

    reach: (atMs) => void (lastMs = atMs),

    proxied({ id, connectTime, headerTime }) {
      const request = table.find(id);
      if (!request) return;
      request.connected = hasTime(connectTime);
      request.answeredByPod ||= hasTime(headerTime);
    },

    routed({ id, pod, status, upstream, fromApp, sentBody }) {
      const request = table.find(id);
      if (!request) return;
      request.gatewayPod = pod;
      request.answeredByPod = fromApp;
      request.connected ||= sentBody;
      request.target = upstream;
      // --ok can make the gateway's own error look like the app's answer.
      if (!fromApp) request.error ??= String(status);
    },
    attempted({ id, atMs }) {
      const request = table.find(id);
      if (!request) return;
      request.connected = true;
      if (!attempted.has(request)) return void attempted.add(request);
      if (request.error !== undefined) return;
      // What counts is the first attempt, which ended just before the second began.
      request.error = RESCUED;
      request.endMs = Math.max(request.startMs, Math.min(request.endMs, atMs));
    },
    arrived({ id, pod, atMs }) {
      const request = table.find(id);
      if (!request) return;
      request.pod ??= pod;
      if (request.pod === pod) request.arrivedMs = atMs;
    },

    finish() {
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
