/** The fields of a dump that `explain` and `diagnose` read. Other fields pass, and null counts as a field left out. */
import { z } from "zod";
import { expecting } from "../../input/fields.js";
import { list, object } from "../../manifests/read/loose-shapes.js";

const word = z.string(expecting("text; put quotes around it"));
const text = word.nullish();
// In the suggested commands, kubectl would take a name that starts with - for a flag.
const name = word.regex(/^(?!-)/, expecting("a name that does not start with -"));
const count = z.int(expecting("a whole number, with no quotes or unit")).nullish();
const time = z.iso.datetime({ offset: true, ...expecting("a time such as 2025-03-01T12:00:00Z") }).nullish();

const metadata = object({ name, namespace: name.nullish(), uid: text, creationTimestamp: time });
const conditions = list(
  object({ type: word, status: word, reason: text, message: text, lastTransitionTime: time, lastHeartbeatTime: time }),
);
const state = object({
  running: object({ startedAt: time }).nullish(),
  terminated: object({ exitCode: count, finishedAt: time }).nullish(),
}).nullish();
const statuses = list(object({ name: word, state, lastState: state }));

const containers = list(
  object({
    name,
    restartPolicy: text,
    lifecycle: object({
      preStop: object({
        exec: object({ command: list(z.coerce.string()) }).nullish(),
        sleep: object({ seconds: count }).nullish(),
      }).nullish(),
    }).nullish(),
  }),
);
const volumeSource = {
  nfs: object({ server: name.nullish() }).nullish(),
  csi: object({ driver: text, volumeAttributes: object({ server: name.nullish() }).nullish() }).nullish(),
  flexVolume: object({ driver: text }).nullish(),
};
const volumes = list(object({ name, persistentVolumeClaim: object({ claimName: name }).nullish(), ...volumeSource }));

export const podShape = object({
  metadata: metadata.extend({
    deletionTimestamp: time,
    deletionGracePeriodSeconds: count,
    finalizers: list(word),
    annotations: object({}).nullish(),
    ownerReferences: list(object({ kind: word, name })),
  }),
  spec: object({
    nodeName: name.nullish(),
    runtimeClassName: name.nullish(),
    terminationGracePeriodSeconds: count,
    containers,
    initContainers: containers,
    volumes,
  }),
  status: object({
    phase: text,
    podIP: text,
    podIPs: list(object({ ip: text })),
    conditions,
    containerStatuses: statuses,
    initContainerStatuses: statuses,
  }).nullish(),
});

export const nodeShape = object({
  metadata,
  spec: object({ taints: list(object({ key: word })) }).nullish(),
  status: object({ conditions }).nullish(),
});

export const volumeShape = object({
  metadata,
  spec: object({ claimRef: object({ name: text, namespace: text }).nullish(), ...volumeSource }).nullish(),
});

const reference = object({ kind: text, name: text, namespace: text, uid: text }).nullish();

/** Reads an event of core/v1 or of events.k8s.io/v1, and returns it in the form of core/v1. */
export const eventShape = object({
  metadata: object({ name: text, namespace: text, creationTimestamp: time }).nullish(),
  type: text,
  reason: text,
  eventTime: time,
  series: object({ count, lastObservedTime: time }).nullish(),
  involvedObject: reference,
  message: text,
  count,
  firstTimestamp: time,
  lastTimestamp: time,
  regarding: reference,
  note: text,
  deprecatedCount: count,
  deprecatedFirstTimestamp: time,
  deprecatedLastTimestamp: time,
}).transform((event) => ({
  ...event,
  involvedObject: event.involvedObject ?? event.regarding ?? {},
  message: event.message ?? event.note,
  count: event.count ?? event.deprecatedCount,
  firstTimestamp: event.firstTimestamp ?? event.deprecatedFirstTimestamp,
  lastTimestamp: event.lastTimestamp ?? event.deprecatedLastTimestamp,
}));

export const CAPTURE = { apiVersion: "drainlab/v1", kind: "Capture" };

/** What `--save` knew and the objects cannot show: the time, and what it looked for and did not find. */
export const captureShape = object({ at: time, goneNodes: list(word), eventsReadIn: list(word) });
