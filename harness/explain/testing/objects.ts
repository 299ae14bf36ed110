export const DEADLINE = "2025-03-01T12:00:00Z";
export const after = (seconds: number) => Date.parse(DEADLINE) + seconds * 1000;

export const RUNNING = { running: { startedAt: "2025-03-01T11:00:00Z" } };
export const ENDED = { terminated: { exitCode: 0, finishedAt: "2025-03-01T11:59:35Z" } };

export function podOf({ name = "db-0", state = RUNNING as object, spec = {}, status = {}, ...metadata } = {}) {
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: {
      name,
      namespace: "shop",
      uid: `uid-${name}`,
      deletionTimestamp: DEADLINE,
      deletionGracePeriodSeconds: 30,
      ...metadata,
    },
    spec: { nodeName: "worker", terminationGracePeriodSeconds: 30, containers: [{ name: "app" }], ...spec },
    status: {
      phase: state === ENDED ? "Succeeded" : "Running",
      containerStatuses: [{ name: "app", state }],
      ...status,
    },
  };
}

export function nodeOf(status = "True", { name = "worker", message = undefined, ...spec } = {}) {
  return {
    apiVersion: "v1",
    kind: "Node",
    metadata: { name },
    spec,
    status: { conditions: [{ type: "Ready", status, message, lastTransitionTime: "2025-03-01T11:58:00Z" }] },
  };
}

export function eventOf(reason = "FailedKillPod", { uid = "uid-db-0", lastTimestamp = "2025-03-01T12:02:00Z" } = {}) {
  return {
    apiVersion: "v1",
    kind: "Event",
    metadata: { name: `db-0.${reason}`, namespace: "shop" },
    involvedObject: { kind: "Pod", namespace: "shop", name: "db-0", uid },
    type: "Warning",
    reason,
    message: "context deadline exceeded",
    eventTime: null,
    lastTimestamp,
  };
}
