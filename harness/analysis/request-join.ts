import type { AppEntry, NginxEntry, ProbeEntry, Stamped } from "../record/entries.js";
import type { Attempt, Request } from "./requests.js";

/** Joins what the probe, nginx and the apps say of each request, by its id. The probe's entries must come first. */
export interface RequestJoin {
  start(entry: Stamped<ProbeEntry & { type: "start" }>): void;
  end(entry: Stamped<ProbeEntry & { type: "end" }>): void;
  /** The probe's record goes on at least until then. */
  reach(atMs: number): void;
  proxied(entry: NginxEntry): void;
  arrived(entry: Stamped<AppEntry & { type: "request" }>): void;
  finish(): { requests: Request[]; unended: Attempt[] };
}

const hasTime = (variable: string): boolean => /\d/.test(variable);

export function createRequestJoin(): RequestJoin {
  const byId = new Map<string, Request>();
  const open = new Set<Request>();
  const lastOnLink = new Map<string, Request>();
  let lastMs = 0;

  // Every line that is parsed brings its own copy of a pod's UID.
  const texts = new Map<string | undefined, string | undefined>();
  const shared = <Text extends string | undefined>(text: Text): Text =>
    (texts.get(text) ?? texts.set(text, text).get(text)) as Text;

  return {
    start({ id, repeat, stream, phase, atMs, lateMs, workMs, target, link }) {
      const linkName = link === undefined ? undefined : `${repeat}.${stream}.${link}`;
      // One literal with every field, so that V8 stores them all in the object itself.
      const request: Request = {
        id,
        repeat,
        stream,
        phase: shared(phase),
        startMs: atMs,
        endMs: atMs,
        lateMs,
        workMs,
        error: undefined,
        pod: undefined,
        arrivedMs: undefined,
        answeredByPod: false,
        connected: undefined,
        port: undefined,
        target: shared(target),
        previous: linkName === undefined ? undefined : lastOnLink.get(linkName),
      };
      if (linkName !== undefined) lastOnLink.set(linkName, request);
      byId.set(id, request);
      open.add(request);
    },

    end({ id, atMs, error, pod, localPort, failedPort }) {
      const request = byId.get(id);
      if (!request) return;
      open.delete(request);
      request.endMs = atMs;
      request.error = shared(error);
      request.pod = shared(pod);
      request.answeredByPod = pod !== undefined;
      request.port = localPort ?? failedPort;
      if (localPort !== undefined) request.connected = true;
    },

    reach: (atMs) => void (lastMs = atMs),

    proxied({ id, connectTime, headerTime }) {
      const request = byId.get(id);
      if (!request) return;
      request.connected = hasTime(connectTime);
      request.answeredByPod ||= hasTime(headerTime);
    },

    arrived({ id, pod, atMs }) {
      const request = byId.get(id);
      if (!request) return;
      request.pod ??= shared(pod);
      if (request.pod === pod) request.arrivedMs = atMs;
    },

    finish: () => ({
      requests: [...byId.values()].filter((request) => !open.has(request)),
      unended: [...open].map((request) => ({ ...request, endMs: lastMs })),
    }),
  };
}
