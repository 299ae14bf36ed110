/** Puts a claim's record in the form that its check reads. */
import { groupBy } from "../basics/tally.js";
import type { Entry, PodHistory, ClaimRecord } from "../claims/claim-record.js";
import { isWellBefore, known, provided } from "../claims/claim.js";
import type { Recorded } from "../record/entries.js";
import { isCounted, type Request } from "../record/requests.js";
import { digestOf, ofType, type Digest } from "./digest/digest.js";
import { noLines, readPodLog } from "./digest/pod-log.js";
import { isOutOfResources } from "./facts/overload.js";

export function seenIn(recorded: Recorded, round: Recorded, offsetMs: number): ClaimRecord {
  const shift = <T extends { atMs: number }>(entries: T[]): T[] =>
    entries.map((entry) => ({ ...entry, atMs: entry.atMs + offsetMs }));
  const harness = shift(recorded.harness);
  const endedAtMs = harness.find((entry) => entry.type === "phase" && entry.phase === "done")?.atMs ?? Infinity;
  const ofSteps = <T extends { atMs: number }>(entries: T[]): T[] =>
    shift(entries).filter(({ atMs }) => atMs <= endedAtMs);
  const own = { ...recorded, harness, kubernetes: ofSteps(recorded.kubernetes) };
  const actions = shift(round.harness).filter((entry) => entry.type === "node-action");
  const digest = digestOf(recorded);
  const poweroffAtMs = actions.find(({ action }) => action === "poweroff")?.atMs;
  const statesByPod = groupBy(ofType(own.kubernetes, "pod"), ({ pod }) => pod);
  const pods = [...statesByPod].map(([uid, states]) => podHistoryOf(uid, states, own, digest, poweroffAtMs));
  return {
    pods,
    pod: (name) =>
      known(
        pods.find((pod) => pod.name === name),
        `the pod ${name}`,
      ),
    traffic: () => streamRequestsOf(digest),
    mark(name) {
      const mark = ofType(own.harness, "mark").find((entry) => entry.name === name);
      return { value: "", ...known(mark, `the step "${name}"`) };
    },
    node: {
      states() {
        const states = ofType(round.kubernetes, "node").filter(({ name }) => name === actions[0]?.node);
        const during = ofSteps(states);
        // A round's files have no stated length, so only a later state shows that none is missing from the end.
        provided(states.length > during.length, "The record of the node ends before the claim does.");
        return during;
      },
      actedAtMs: (action) =>
        known(
          actions.find((entry) => entry.action === action),
          `"${action}" for the node`,
        ).atMs,
    },
  };
}

function streamRequestsOf({ probe, requests }: Digest): Request[] {
  const ofStream = requests.filter(({ stream }) => stream >= 0);
  const totals = probe.find((entry) => entry.type === "totals");
  provided(totals?.started === ofStream.length, "The record does not show the end of every request.");
  const traffic = ofStream.filter(isCounted);
  const own = traffic.find(isOutOfResources);
  provided(!own, `A request failed in the probe itself (${own?.error}).`);
  return traffic;
}

function podHistoryOf(
  uid: string,
  states: Entry<"pod">[],
  recorded: Recorded,
  { requests, logs }: Digest,
  poweroffAtMs: number | undefined,
): PodHistory {
  const { harness, kubernetes, probe } = recorded;
  const name = states[0]?.name ?? uid;
  const log = recorded.app.filter(({ pod }) => pod === uid);
  const marks = ofType(harness, "mark").filter(({ pod }) => pod === uid);
  const exits = ofType(kubernetes, "container-exit").filter(({ pod }) => pod === uid);
  // A delete by a controller leaves no mark. The first deleting state dates it, if the pod was still running then.
  const deletion =
    marks.find((mark) => mark.name === "delete") ??
    (poweroffAtMs ? undefined : states.find(({ deleting, gone, phase }) => deleting && !gone && phase === "Running"));
  const zeroMs = (): number => known(deletion?.atMs ?? poweroffAtMs, `when ${name} was told to stop`);
  const sinceZero = (atMs: number, what: string): number => {
    provided(!isWellBefore(atMs, zeroMs()), `${what} before the pod was told to stop.`);
    return atMs - zeroMs();
  };
  const logEnd = harness.find((entry) => entry.type === "log-ended" && entry.pod === uid);
  const appExit = exits.find(({ container }) => container === "app");
  const wasFollowed = logEnd !== undefined && !isWellBefore(logEnd.atMs, appExit?.exitedAtMs ?? Infinity);

  return {
    uid,
    name,
    states,
    zeroMs,
    endpoints: ofType(kubernetes, "endpoints").flatMap(({ atMs, endpoints }) =>
      endpoints.filter(({ pod }) => pod === uid).map((endpoint) => ({ ...endpoint, atMs })),
    ),
    events: ofType(kubernetes, "event").filter(({ object }) => object === uid),
    output() {
      provided(wasFollowed, `The record does not show the whole log of ${name}.`);
      return log.flatMap((entry) => (entry.type === "output" ? entry.text : []));
    },
    hadRequest: log.some(({ type }) => type === "request"),
    listeningAtMs: log.find(({ type }) => type === "listening")?.atMs,
    processes: marks
      .filter((mark) => mark.name === "processes")
      .map(({ atMs, value = "" }) => ({ atMs, names: value.split("\n").filter(Boolean) })),
    stamp() {
      const stamped = states.find(({ deleting, atMs }) => deleting && !isWellBefore(zeroMs(), atMs));
      const { phase, gone, deadline } = known(stamped, `${name} just after its deletion`);
      return { phase, isGone: gone, deadlineMs: Date.parse(known(deadline, "its deletionTimestamp")) - zeroMs() };
    },
    signalMs() {
      const end = { wasFollowed, wasClean: exits.every(({ code }) => code === 0) };
      const { signalAtMs, logIsWhole } = readPodLog(logs.get(uid) ?? noLines(), [], end);
      return signalAtMs === undefined
        ? known(logIsWhole ? null : undefined, `the whole log of ${name}`)
        : sinceZero(signalAtMs, `${name} saw SIGTERM`);
    },
    exit(container = "app") {
      const { code, exitedAtMs } = known(
        exits.find((exit) => exit.container === container),
        `how ${container} in ${name} ended`,
      );
      return { code, ms: sinceZero(exitedAtMs, `${container} in ${name} ended`) };
    },
    goneMs() {
      const gone = states.find((state) => state.gone);
      return gone ? gone.atMs - zeroMs() : null;
    },
    request() {
      const id = marks.find((mark) => mark.name === "send")?.value;
      const request = requests.find((other) => other.id === id && other.pod === uid);
      const { error, endMs } = known(request, `a request that got to ${name}, and its end`);
      const closed = probe.find((entry) => entry.type === "closed" && entry.id === id);
      return { error, endMs: endMs - zeroMs(), closedMs: closed && closed.atMs - zeroMs() };
    },
  };
}
