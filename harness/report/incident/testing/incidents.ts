/** Diagnoses as `drainlab diagnose` makes them, whose counts agree with their marks. */
import type { Diagnosed, Episode, FailureGroup, FailureMark, Incident, IncidentPod } from "../../../model/incident.js";

const BEGAN_MS = Date.parse("2026-03-10T14:02:00Z");
const SERVICE = "shop-checkout-80";

const ms = (seconds: number) => BEGAN_MS + Math.round(seconds * 1000);
const at = (seconds: number) => new Date(ms(seconds)).toISOString();
const times = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, it) => make(it));
const total = (items: { failed: number; rescued: number }[]) => ({
  failed: items.reduce((sum, { failed }) => sum + failed, 0),
  rescued: items.reduce((sum, { rescued }) => sum + rescued, 0),
});

export function group(fields: Partial<FailureGroup> = {}): FailureGroup {
  return {
    cause: "routed-after-close",
    basis: "inferred",
    candidates: [],
    belongsTo: "stop",
    failed: 0,
    rescued: 0,
    statuses: {},
    why: "The gateway could not connect to pods that had answered until then, and that never answered again.",
    fix: "Keep serving until the gateway has stopped sending requests:\nlifecycle:\n  preStop:\n    sleep: { seconds: 5 }",
    ...fields,
  };
}

const CUT = group({
  cause: "cut-in-flight",
  why: "Requests in progress broke together, long before the grace period of 30 s ended.",
  fix: "Finish the requests in progress after SIGTERM.",
});
const EARLY = group({
  cause: "not-listening-yet",
  belongsTo: "start",
  why: "New pods refused connections before their first answer.",
  fix: "Add a readiness probe.",
});
const NO_POD = group({
  cause: "no-ready-endpoint",
  belongsTo: "stop-or-start",
  why: "The gateway had no pod to pick, between one pod's stop and another's start.",
  fix: "Set maxUnavailable: 0.",
});
const APP_ERROR = group({
  cause: "app-error",
  belongsTo: "neither",
  why: "Pods that were not stopping answered with these statuses themselves.",
  fix: "Look in the app's own log. No change to its shutdown will help.",
});

function pod(index: number, endSeconds: number, fields: Partial<IncidentPod> = {}): IncidentPod {
  return {
    service: SERVICE,
    address: `10.244.${1 + Math.floor(index / 200)}.${10 + (index % 200)}:8080`,
    name: `checkout-7d9c6b5f4-${(1_700_000 + index * 7919).toString(36)}`,
    started: false,
    stopped: false,
    requests: 600,
    firstRequestAt: at(0),
    firstAnswerAt: at(0.02),
    deletedAt: null,
    lastRequestAt: at(endSeconds),
    lastAnswerAt: at(endSeconds),
    cutAt: null,
    routeLag: null,
    failed: 0,
    rescued: 0,
    causes: {},
    ...fields,
  };
}

function mark(seconds: number, pod: number | null, group: number, fields: Partial<FailureMark> = {}): FailureMark {
  return { atMs: ms(seconds), sentAtMs: ms(seconds) - 2, pod, group, failed: 1, rescued: 0, ...fields };
}

/** Counts the marks into the groups and the pods, and drops the groups that have none. */
function diagnosed(endSeconds: number, all: IncidentPod[], kinds: FailureGroup[], drawn: FailureMark[]): Diagnosed {
  const counted = kinds.map((kind, index) => {
    const counts = total(drawn.filter(({ group }) => group === index));
    const status = { "app-error": 500, "no-ready-endpoint": 503 }[kind.cause as string] ?? 502;
    return { ...kind, ...counts, statuses: counts.failed > 0 ? { [status]: counts.failed } : {} };
  });
  const failures = counted.filter((it) => it.failed + it.rescued > 0).sort((a, b) => b.failed - a.failed);
  const marks = drawn.map((it) => ({ ...it, group: failures.indexOf(counted[it.group]) }));
  const pods = all.map((it, index) => ({ ...it, ...total(marks.filter(({ pod }) => pod === index)) }));
  const [lag] = pods.flatMap(({ routeLag }) => routeLag ?? []).sort((a, b) => b.seconds - a.seconds);
  const blamed = failures.filter(({ belongsTo }) => belongsTo !== "neither");
  const requests = pods.length * 600;
  const incident: Incident = {
    from: at(0),
    to: at(endSeconds),
    services: [{ name: SERVICE, requests, ...total(marks) }],
    requests,
    ...total(marks),
    failedAtStopOrStart: total(blamed).failed,
    causes: Object.fromEntries(failures.map(({ cause, failed }) => [cause, failed])),
    routeLagSeconds: lag?.seconds ?? null,
    routeLagIs: lag?.is ?? null,
    failures,
    pods,
    wanted: [],
    notes: [],
    reproduction: blamed[0]
      ? {
          file: "incident/scenario.yaml",
          cause: "routed-after-close",
          workload: "manifests",
          notes: ['"fixed" adds a preStop sleep of 5 s.'],
          command: "npx drainlab run incident/scenario.yaml",
        }
      : null,
    log: { files: ["ingress.log"], formats: ["ingress-nginx"], lines: requests, requests, unread: [] },
  };
  const span = { fromMs: ms(5), toMs: ms(endSeconds - 5) };
  const episode: Episode = { service: SERVICE, ...span, pods: pods.map((_, index) => index), ...total(marks), marks };
  const isEventful = marks.length > 0 || pods.some(({ stopped }) => stopped);
  return { incident, episodes: isEventful ? [episode] : [], episodesLeftOut: 0 };
}

/** Pods that exit at once are replaced one by one. With `isMixed`, requests fail in three more ways. */
export function rollout(replicas = 2, { isMixed = false } = {}): Diagnosed {
  const end = 20 + replicas * 7;
  const deleted = (index: number) => 12 + index * 7;
  const lag = (index: number) => 1.8 + ((index * 3) % 5) * 0.2;
  const old = times(replicas, (index) =>
    pod(index, deleted(index) + lag(index), {
      stopped: true,
      deletedAt: at(deleted(index)),
      lastAnswerAt: at(deleted(index) + 0.1),
      cutAt: at(deleted(index) + 0.15),
      routeLag: { seconds: lag(index), is: "measured" },
    }),
  );
  const fresh = times(replicas, (index) =>
    pod(replicas + index, end, {
      started: true,
      firstRequestAt: at(deleted(index) - (isMixed ? 2 : 0.5)),
      firstAnswerAt: at(deleted(index) - 0.48),
    }),
  );
  const marks = old.flatMap((_, index) => [
    mark(deleted(index) + 0.15, index, 1, { failed: 3, sentAtMs: ms(deleted(index) - 1.2) }),
    ...times(8, (step) =>
      mark(deleted(index) + (lag(index) * (step + 2)) / 9, index, 0, step % 4 === 1 ? { failed: 0, rescued: 1 } : {}),
    ),
    ...times(isMixed ? 3 : 0, (step) => mark(deleted(index) - 2 + step * 0.5, replicas + index, 2)),
  ]);
  if (isMixed) marks.push(mark(15, null, 3, { failed: 2 }), mark(end - 7, replicas, 4));
  return diagnosed(end, [...old, ...fresh], [group(), CUT, EARLY, NO_POD, APP_ERROR], marks);
}

export const cleanLog = () => diagnosed(60, [pod(0, 60), pod(1, 60)], [], []);

export function cleanRollout(): Diagnosed {
  const pods = rollout().incident.pods.map((it) => ({ ...it, cutAt: null, lastAnswerAt: it.lastRequestAt }));
  return diagnosed(34, pods, [], []);
}

export function steadyErrors(): Diagnosed {
  const marks = times(90, (step) => mark(6 + step * 6.5, step % 3, 0, { failed: 1 + (step % 2) }));
  return diagnosed(600, [pod(0, 600), pod(1, 600), pod(2, 600)], [APP_ERROR], marks);
}

export function onlyRescued(): Diagnosed {
  const { incident, episodes } = rollout();
  const marks = episodes[0].marks.map((it) => ({ ...it, failed: 0, rescued: it.failed + it.rescued }));
  return diagnosed(34, incident.pods, incident.failures, marks);
}

/** No events and no manifests, and a log of which some lines could not be read. */
export function logOnly(): Diagnosed {
  const { incident: known, episodes } = rollout();
  const why = "No event says when the pod was deleted, so it counts from the pod's last answer.";
  const pods = known.pods.map((it) => ({
    ...it,
    name: null,
    deletedAt: null,
    routeLag: it.routeLag && { seconds: it.routeLag.seconds - 0.1, is: "lower-bound" as const, why },
  }));
  const undecided = group({
    cause: "unexplained",
    candidates: ["cut-in-flight", "killed"],
    why: "Requests in progress broke together as the pod stopped.",
    fix: null,
  });
  const result = diagnosed(34, pods, [group(), undecided], episodes[0].marks);
  const { incident } = result;
  incident.wanted = [
    {
      settles: "Events would tell cut-in-flight from killed, and measure the route lag.",
      how: "Save them within an hour of the next rollout:",
      command: "kubectl get events -n shop -o json > events.json",
    },
  ];
  incident.notes = ["This log gives times to the second, so the route lag can be off by 1 s."];
  incident.reproduction!.workload = "sample";
  incident.log.lines += 52;
  incident.log.unread = [
    { kind: "message", reason: "nginx's error log", count: 12, examples: [{ file: "a", line: 3, shape: "0/0/0 [a]" }] },
    {
      kind: "unknown",
      reason: "it ends before the status",
      count: 40,
      examples: [1207, 1311].map((line) => ({
        file: "ingress.log",
        line,
        shape: '0.0.0.0 - - [0/a/0:0:0:0 +0] "a /a',
      })),
    },
  ];
  return result;
}

/** 5,000 pods of 300 services, and 20 episodes of 250 pods and over 1,000 marks each. */
export function hugeLog(): Diagnosed {
  const { incident, episodes } = rollout(125, { isMixed: true });
  const serviceOf = (index: number) => `shop-service-${index}-80`;
  const copies = times(20, (copy) => ({
    ...episodes[0],
    service: serviceOf(copy),
    pods: episodes[0].pods.map((index) => index + copy * 250),
    marks: episodes[0].marks.map((it) => ({ ...it, pod: it.pod === null ? null : it.pod + copy * 250 })),
  }));
  const pods = copies.flatMap(({ service }) => incident.pods.map((it) => ({ ...it, service })));
  const services = times(300, (index) => ({ ...incident.services[0], name: serviceOf(index) }));
  const { wanted, notes, log } = logOnly().incident;
  const many = <T>(items: T[]) => times(100, (index) => items[index % items.length]);
  return {
    incident: {
      ...incident,
      pods,
      services,
      failures: many(incident.failures),
      wanted: many(wanted),
      notes: many(notes),
      log: { ...log, files: many(log.files), unread: many(log.unread) },
    },
    episodes: copies,
    episodesLeftOut: 280,
  };
}

/** A diagnosis with `text` wherever the words of a log, an event or a file's name can stand. */
export function incidentSaying(text: string): Diagnosed {
  const { incident, episodes } = logOnly();
  const examples = [{ file: text, line: 1, shape: text }];
  return {
    incident: {
      ...incident,
      services: [text, "another"].map((name) => ({ ...incident.services[0], name })),
      failures: incident.failures.map((it) => ({ ...it, why: text, fix: text, statuses: { [text]: it.failed } })),
      pods: incident.pods.map((it, index) => ({
        ...it,
        service: index === 0 ? "another" : text,
        name: text,
        address: text,
        routeLag: it.routeLag && { ...it.routeLag, why: text },
      })),
      wanted: [{ settles: text, how: text, command: text }],
      notes: [text],
      reproduction: { ...incident.reproduction!, file: text, notes: [text], command: text },
      log: { ...incident.log, files: [text], unread: [{ kind: "unknown", reason: text, count: 1, examples }] },
    },
    episodes: episodes.map((it) => ({ ...it, service: text })),
    episodesLeftOut: 0,
  };
}
