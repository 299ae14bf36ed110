/** The streams that go straight to each pod of a copy, so that what they test does not rest on where kube-proxy sends them. */
import type { Connection } from "../../../../model/trial.js";
import { hostAndPort } from "../../../../text/address.js";
import { idStemOf, type FlowSpec, type PodAddress, type UserPods, type UserRequest } from "../../../messages.js";
import { workOf, type Work } from "../../holds.js";
import { openLedger, type End, type Flow, type Recording } from "../../ledger.js";
import { keepInFlight } from "./in-flight.js";
import { keepOpen } from "./kept-open.js";

export interface StraightFlow extends Flow {
  follow(pods: UserPods): void;
}

/** A pod, from when it is first seen. */
export interface Followed extends PodAddress {
  /** By `performance.now()`. */
  stoppingAtMs?: number;
  /** It was there when the disruption began, which may stop it. */
  isDoomed: boolean;
  hasClosed(): boolean;
  /** The traffic has been stopped. */
  isOver(): boolean;
}

export interface Sender {
  begin(pod: PodAddress, connection: Connection, request: UserRequest): { id: string; work: Work; end: End };
  record: Recording;
  stopped: Promise<void>;
}

export function startStraightFlow(
  spec: FlowSpec,
  hasClosed: (pod: string) => boolean,
  record: Recording,
): StraightFlow {
  const { streams, holding, requests = [] } = spec;
  const streamOf = (connection: Connection): number =>
    streams.findIndex((it) => it.via === "pod" && it.connection === connection);
  const quick = requests.find(({ slow }) => !slow);
  const [slowest] = requests.filter(({ slow }) => slow).sort((a, b) => b.workMs - a.workMs);

  const ledger = openLedger(spec, [], record);
  const pods = new Map<string, Followed>();
  const work: Promise<void>[] = [];
  let isOver = false;
  let onStop: () => void;
  let count = 0;

  const sender: Sender = {
    record,
    stopped: new Promise((resolve) => (onStop = resolve)),
    begin({ host, port }, connection, request) {
      const id = `${idStemOf(spec)}s${++count}`;
      const start = {
        id,
        stream: streamOf(connection),
        lateMs: 0,
        workMs: request.workMs,
        target: hostAndPort(host, port),
      };
      // A pod has one such connection, so its place among the pods tells it from the others.
      const link = [...pods.values()].findIndex((it) => it.host === host) + 1;
      const end = ledger.begin(connection === "fresh" ? { ...start, phase: "held" } : { ...start, link });
      return { id, work: workOf(request), end: (answer) => end({ ...answer, connected: true }) };
    },
  };

  function followed(address: PodAddress): Followed {
    const known = pods.get(address.pod);
    if (known) return known;
    const pod: Followed = {
      ...address,
      isDoomed: false,
      hasClosed: () => hasClosed(address.pod),
      isOver: () => isOver,
    };
    pods.set(address.pod, pod);
    if (quick && streamOf("keep-alive") >= 0) work.push(keepOpen(pod, sender, quick));
    if (quick && holding?.kind) work.push(keepInFlight(pod, sender, { holding, kind: holding.kind, request: quick }));
    if (slowest && holding && !holding.isSerial)
      work.push(keepInFlight(pod, sender, { holding, kind: "slow", request: slowest }));
    return pod;
  }

  return {
    follow({ serving, stopping }) {
      serving.forEach(followed);
      for (const address of stopping) followed(address).stoppingAtMs ??= performance.now();
    },
    enter(phase) {
      ledger.enter(phase);
      if (phase === "disruption") for (const pod of pods.values()) pod.isDoomed = true;
    },
    route: ledger.route,
    // It is the steady streams that show whether the service is well.
    status: () => ({ ...ledger.status(), warm: true, clean: true }),
    async stop() {
      isOver = true;
      onStop();
      await Promise.all(work);
      await ledger.close();
      return ledger.status();
    },
  };
}
