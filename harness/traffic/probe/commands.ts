import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { pathOf } from "../../model/paths.js";
import { isLasting } from "../../model/protocols.js";
import { isSteady } from "../../model/streams.js";
import { mergeStatuses, NGINX_PORT, type Commands, type FlowSpec, type FlowStatus } from "../messages.js";
import { inspectScript, startScript } from "./engines/k6/script.js";
import { chooseK6Streams, startK6Streams } from "./engines/k6/streams.js";
import { startFlow } from "./flow.js";
import type { Flow, Recording } from "./ledger.js";
import { checkListeners, type Listeners } from "./listeners.js";
import type { Logs } from "./logs.js";
import { startEachPodFlow, type EachPodFlow } from "./paths/each-pod/flow.js";
import { tryHolding } from "./paths/each-pod/try-holding.js";
import { startLastingFlow, type LastingFlow } from "./paths/lasting/flow.js";
import { errorOf } from "./protocols/client.js";
import { clientOf, requestClientOf } from "./protocols/clients.js";
import { sendSingle } from "./protocols/http1/single.js";
import { workOf } from "./request-mix.js";
import { serverHeadersIn } from "./server-headers.js";

interface Traffic {
  flows: Flow[];
  /** These two are also among the `flows`. */
  eachPod: EachPodFlow | undefined;
  lasting: LastingFlow | undefined;
  listeners: Listeners;
  record: Recording;
}

/** Shares out this probe's steady streams among its own clients, k6 and the user's scripts. */
function startFlows(spec: FlowSpec, taken: number[], nginx: string, record: Recording): Flow[] {
  const here = spec.url === undefined ? "probe" : "host";
  const own = spec.streams.flatMap((it, index) =>
    isSteady(it) && pathOf(it)?.sentFrom === here && !taken.includes(index) ? index : [],
  );
  const builtIn = own.filter((index) => !spec.streams[index]?.script);
  const ofK6 = spec.engine === "k6" && here === "probe" ? chooseK6Streams(spec, builtIn, record) : [];
  const ofClients = builtIn.filter((index) => !ofK6.includes(index));
  return [
    ...(ofK6.length > 0 ? [startK6Streams(spec, ofK6, nginx, record)] : []),
    ...(ofK6.length === 0 || ofClients.length > 0 ? [startFlow(spec, ofClients, nginx, record)] : []),
    ...own.filter((index) => !builtIn.includes(index)).map((index) => startScript(spec, index, record)),
  ];
}

/** The indexes of the streams that stay open, if the protocol has such streams. */
function lastingStreamsOf({ dialect, streams, url }: FlowSpec): number[] {
  if (!isLasting(dialect) || url !== undefined) return [];
  // A gRPC method is known to answer with a stream only once the plan is made, so `pod fresh` may be all that leads to a pod.
  const atPod = streams.findLastIndex((it) => !isSteady(it));
  return streams.flatMap((it, index) =>
    (isSteady(it) ? it.connection === "keep-alive" : index === atPod) ? index : [],
  );
}

/** What a probe does for the harness. It runs in a pod or, for the `url` path, in the harness's own process. */
export function createCommands(logs: Logs, nginxPort = NGINX_PORT): Commands {
  const subjects = new Map<string, Traffic>();

  function trafficOf(subject: string): Traffic {
    const traffic = subjects.get(subject);
    if (!traffic) throw new Error(`${subject} has no traffic`);
    return traffic;
  }

  async function stop(subject: string): Promise<FlowStatus> {
    const { flows, listeners } = trafficOf(subject);
    subjects.delete(subject);
    await listeners.stop();
    return mergeStatuses(await Promise.all(flows.map((flow) => flow.stop().then(flow.status))));
  }

  const statusOf = ({ flows }: Traffic): FlowStatus => mergeStatuses(flows.map((flow) => flow.status()));

  return {
    now: () => Date.now(),
    start(spec) {
      const record: Recording = (entry) => logs.append(spec.subject, spec.repeat, entry);
      const listeners = checkListeners(record);
      // Only the first probe sends to each pod, since every further one would take up another of a server's workers.
      const sendsToEachPod = (spec.probe ?? 1) === 1 && !spec.streams.every(isSteady) && !isLasting(spec.dialect);
      const eachPod = sendsToEachPod ? startEachPodFlow(spec, listeners.hasClosed, record) : undefined;
      const open = lastingStreamsOf(spec);
      const lasting = open.length > 0 ? startLastingFlow(spec, open, record) : undefined;
      const flows = [startFlows(spec, open, `127.0.0.1:${nginxPort}`, record), eachPod ?? [], lasting ?? []].flat();
      subjects.set(spec.subject, { flows, eachPod, lasting, listeners, record });
    },
    enter: (subject, phase) => trafficOf(subject).flows.forEach((flow) => flow.enter(phase)),
    route(subject, addresses, pods) {
      const traffic = subjects.get(subject);
      traffic?.record({ type: "routes", addresses });
      traffic?.flows.forEach((flow) => flow.route(addresses));
      traffic?.listeners.add(pods.stopping);
      traffic?.eachPod?.track(pods);
      traffic?.lasting?.track(pods);
    },
    send: (request) => sendSingle(request, (entry) => logs.append(request.subject, 1, entry)),
    async sendOnce(origin, request, dialect) {
      const startMs = performance.now();
      const check = { id: "check", keepsHeaders: true, ...workOf({ ...request, workMs: 0 }) };
      const outcome = await clientOf(dialect).fresh(origin)(check);
      const { location, localPort, unframed, reply } = outcome;
      const tookMs = Math.round(performance.now() - startMs);
      const connected = localPort !== undefined;
      const error = outcome.kind === "turned-away" ? outcome.notLost : errorOf(outcome);
      const serverHeaders = outcome.headers && serverHeadersIn(outcome.headers);
      const isUnframed = unframed && true;
      return { error, location, serverHeaders, connected, isUnframed, tookMs, reply: reply?.toString("base64") };
    },
    tryHolding: (origin, request, dialect) => tryHolding(requestClientOf(dialect), origin, request),
    holdAnew: (subject, holding) => trafficOf(subject).eachPod?.holdAnew(holding),
    windDown: (subject) => trafficOf(subject).flows.forEach((flow) => flow.windDown?.()),
    put(file, base64) {
      mkdirSync(dirname(file), { recursive: true });
      appendFileSync(file, base64, "base64");
    },
    inspectScript,
    stop,
    stopAll: () => [...subjects.keys()].forEach((subject) => void stop(subject)),
    status: () => Object.fromEntries([...subjects].map(([subject, traffic]) => [subject, statusOf(traffic)])),
    read: logs.read,
  };
}
