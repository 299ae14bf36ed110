/** The keep-alive streams of a protocol whose streams last: a fixed number of clients on each path. */
import { setMaxListeners } from "node:events";
import { sleep } from "../../../../basics/wait.js";
import { PATHS } from "../../../../model/paths.js";
import { isSteady } from "../../../../model/streams.js";
import type { Stream } from "../../../../model/trial.js";
import { hostAndPort } from "../../../../text/address.js";
import { connectionsPerPod } from "../../../connections.js";
import { idStemOf, type FlowSpec, type PodAddress, type UserPods } from "../../../messages.js";
import { openLedger, type Flow, type Recording } from "../../ledger.js";
import type { Request } from "../../protocols/client.js";
import { streamOpenerOf } from "../../protocols/clients.js";
import { mixOf } from "../../request-mix.js";
import { runSlot, type Attempt, type Slots } from "./slot.js";

// Short, so that a pod is seldom without a stream even if each one ends by itself.
const AT_POD_APART_MS = 100;

export interface LastingFlow extends Flow {
  track(pods: UserPods): void;
}

export function startLastingFlow(spec: FlowSpec, streams: number[], record: Recording): LastingFlow {
  const { dialect = {}, rate, replicas } = spec;
  const steady = streams.filter((index) => isSteady(spec.streams[index]));
  const atPod = streams.find((index) => !steady.includes(index));
  const ledger = openLedger(spec, steady, record);
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const slots: Slots = { dialect, open: streamOpenerOf(dialect), ledger, record, stopping: stop.signal };
  const running: Promise<void>[] = [];
  /** Whether each pod that has had a client of its own still serves. */
  const serves = new Map<string, boolean>();
  let count = 0;

  function requestOf(stream: number): Request {
    const { quick } = mixOf(spec, stream);
    return { id: `${idStemOf(spec)}l${++count}`, workMs: 0, body: quick[0]?.body, user: quick[0]?.user };
  }

  /** Returns what picks the way of each attempt on that stream. */
  function wayOf(stream: number): (link: number) => Attempt {
    const { routing } = PATHS[(spec.streams[stream] as Stream).via];
    const openTo = new Map<string, number>();
    const countOf = (address: string): number => openTo.get(address) ?? 0;
    return (link) => {
      const [request, start] = [requestOf(stream), { stream, link }];
      if (routing === "kube-proxy") return { origin: spec.service, request, start };
      if (routing === "gateway") {
        const { address = "", host } = spec.gateway ?? {};
        // The probe's own port says nothing about the connection to a pod.
        const amend: Attempt["amend"] = (outcome) => ({ ...outcome, localPort: undefined, failedPort: undefined });
        return { origin: address, request: { ...request, gatewayHost: host }, start, amend };
      }
      // The pod with the fewest streams gets the next, so that every pod has some.
      const [target = ""] = ledger.addresses.toSorted((a, b) => countOf(a) - countOf(b));
      openTo.set(target, countOf(target) + 1);
      const onEnd = (): void =>
        void (countOf(target) > 1 ? openTo.set(target, countOf(target) - 1) : openTo.delete(target));
      return { origin: target, request, start: { ...start, target }, onEnd };
    };
  }

  /** No client would choose a pod that is not listening or is stopping, so only a stream that was open counts. */
  function followPod({ pod, host, port }: PodAddress, stream: number): Promise<void> {
    const target = hostAndPort(host, port);
    const amend: Attempt["amend"] = (outcome, wasOpen) => ({ ...outcome, isUncounted: !wasOpen });
    return runSlot(slots, AT_POD_APART_MS, () =>
      serves.get(pod) ? { origin: target, request: requestOf(stream), start: { stream, target }, amend } : undefined,
    );
  }

  const clients = connectionsPerPod(spec) * replicas;
  for (const stream of steady) {
    const next = wayOf(stream);
    // The clients begin one after another, and together open no more streams than the rate allows.
    for (let link = 1; link <= clients; link++) {
      const due = sleep((1000 * link) / rate, stop.signal);
      running.push(
        due.then(
          () => runSlot(slots, (1000 * clients) / rate, () => next(link)),
          () => undefined,
        ),
      );
    }
  }

  return {
    enter: ledger.enter,
    route: ledger.route,
    status: ledger.status,
    track({ serving }) {
      for (const pod of serves.keys())
        serves.set(
          pod,
          serving.some((it) => it.pod === pod),
        );
      if (atPod === undefined) return;
      for (const address of serving.filter(({ pod }) => !serves.has(pod))) {
        serves.set(address.pod, true);
        running.push(followPod(address, atPod));
      }
    },
    async stop() {
      stop.abort();
      await Promise.all(running);
      await ledger.stop();
    },
  };
}
