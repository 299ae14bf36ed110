/** These streams go straight to each pod of a copy, so that what they test does not depend on kube-proxy's choices. */
import { setMaxListeners } from "node:events";
import { PATHS } from "../../../../model/paths.js";
import type { Connection } from "../../../../model/trial.js";
import { hostAndPort } from "../../../../text/address.js";
import { idStemOf, type FlowSpec, type Holding, type PodAddress, type UserPods } from "../../../messages.js";
import { openLedger, type Flow, type Recording } from "../../ledger.js";
import { requestClientOf } from "../../protocols/clients.js";
import { workOf } from "../../request-mix.js";
import { keepInFlight } from "./in-flight.js";
import { keepOpen } from "./kept-open.js";
import type { TrackedPod } from "./pod.js";

export interface EachPodFlow extends Flow {
  track(pods: UserPods): void;
  holdAnew(holding: Holding): void;
}

export function startEachPodFlow(spec: FlowSpec, hasClosed: (pod: string) => boolean, record: Recording): EachPodFlow {
  const { streams, requests = [] } = spec;
  const own = streams.filter(({ via }) => PATHS[via].routing === "each-pod");
  const streamOf = (connection: Connection): number =>
    streams.findIndex((it) => own.includes(it) && it.connection === connection);
  const quick = requests.find(({ slow }) => !slow);
  const [slowest] = requests.filter(({ slow }) => slow).sort((a, b) => b.workMs - a.workMs);

  const ledger = openLedger(spec, [], record);
  const pods = new Map<string, TrackedPod>();
  const running: Promise<void>[] = [];
  const stopSending = new AbortController();
  setMaxListeners(0, stopSending.signal);
  let count = 0;

  function hold(pod: TrackedPod, holding: Holding): void {
    pod.holding = holding;
    if (quick && holding.kind) running.push(keepInFlight(pod, holding, holding.kind, quick));
    if (slowest && !holding.isSerial) running.push(keepInFlight(pod, holding, "slow", slowest));
  }

  function tracked(address: PodAddress): TrackedPod {
    const known = pods.get(address.pod);
    if (known) return known;
    const pod: TrackedPod = {
      ...address,
      mayBeStopped: false,
      hasClosedListener: () => hasClosed(address.pod),
      stopSending: stopSending.signal,
      client: requestClientOf(spec.dialect),
      begin(connection, user) {
        const id = `${idStemOf(spec)}s${++count}`;
        const target = hostAndPort(address.host, address.port);
        const start = { id, stream: streamOf(connection), lateMs: 0, workMs: user.workMs, target };
        // Each pod has one kept-alive connection, so the pod's place among the pods serves as the connection's number.
        const link = [...pods.values()].findIndex(({ host }) => host === address.host) + 1;
        const end = ledger.begin(connection === "fresh" ? { ...start, phase: "held" } : { ...start, link });
        return { request: { id, ...workOf(user) }, end: (outcome) => end({ ...outcome, connected: true }) };
      },
      record,
    };
    pods.set(address.pod, pod);
    if (quick && streamOf("keep-alive") >= 0) running.push(keepOpen(pod, quick));
    if (spec.holding) hold(pod, spec.holding);
    return pod;
  }

  return {
    track({ serving, stopping }) {
      serving.forEach(tracked);
      for (const address of stopping) tracked(address).stoppingAtMs ??= performance.now();
    },
    holdAnew(holding) {
      for (const pod of pods.values()) {
        if (pod.stoppingAtMs !== undefined) continue;
        pod.mayBeStopped = true;
        hold(pod, holding);
      }
    },
    enter(phase) {
      ledger.enter(phase);
      if (phase === "disruption") for (const pod of pods.values()) pod.mayBeStopped = true;
    },
    route: ledger.route,
    // Only the steady streams show whether the service is healthy.
    status: () => ({ ...ledger.status(), warm: true, clean: true }),
    async stop() {
      stopSending.abort();
      await Promise.all(running);
      await ledger.stop();
    },
  };
}
