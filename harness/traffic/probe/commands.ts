import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { pathOf } from "../../model/paths.js";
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
import { errorOf } from "./protocols/client.js";
import { clientOf } from "./protocols/clients.js";
import { sendSingle } from "./protocols/http1/single.js";
import { workOf } from "./request-mix.js";

interface Traffic {
  flows: Flow[];
  /** It is also among the `flows`. */
  eachPod: EachPodFlow | undefined;
  listeners: Listeners;
  record: Recording;
}

/** Shares out this probe's steady streams among its own clients, k6 and the user's scripts. */
function startFlows(spec: FlowSpec, nginx: string, record: Recording): Flow[] {
  const here = spec.url === undefined ? "probe" : "host";
  const own = spec.streams.flatMap((it, index) => (isSteady(it) && pathOf(it)?.sentFrom === here ? index : []));
  const builtIn = own.filter((index) => !spec.streams[index]?.script);
  const ofK6 = spec.engine === "k6" && here === "probe" ? chooseK6Streams(spec, builtIn, record) : [];
  const ofClients = builtIn.filter((index) => !ofK6.includes(index));
  return [
    ...(ofK6.length > 0 ? [startK6Streams(spec, ofK6, nginx, record)] : []),
    ...(ofK6.length === 0 || ofClients.length > 0 ? [startFlow(spec, ofClients, nginx, record)] : []),
    ...own.filter((index) => !builtIn.includes(index)).map((index) => startScript(spec, index, record)),
  ];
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
      const sendsToEachPod = (spec.probe ?? 1) === 1 && !spec.streams.every(isSteady);
      const eachPod = sendsToEachPod ? startEachPodFlow(spec, listeners.hasClosed, record) : undefined;
      const flows = [...startFlows(spec, `127.0.0.1:${nginxPort}`, record), ...(eachPod ? [eachPod] : [])];
      subjects.set(spec.subject, { flows, eachPod, listeners, record });
    },
    enter: (subject, phase) => trafficOf(subject).flows.forEach((flow) => flow.enter(phase)),
    route(subject, addresses, pods) {
      const traffic = subjects.get(subject);
      traffic?.record({ type: "routes", addresses });
      traffic?.flows.forEach((flow) => flow.route(addresses));
      traffic?.listeners.add(pods.stopping);
      traffic?.eachPod?.track(pods);
    },
    send: (request) => sendSingle(request, (entry) => logs.append(request.subject, 1, entry)),
    async sendOnce(origin, request, protocol) {
      const startMs = performance.now();
      const outcome = await clientOf({ protocol }).fresh(origin)({ id: "check", ...workOf({ ...request, workMs: 0 }) });
      const { location, localPort, unframed } = outcome;
      const tookMs = Math.round(performance.now() - startMs);
      const connected = localPort !== undefined;
      return { error: errorOf(outcome), location, connected, isUnframed: unframed && true, tookMs };
    },
    tryHolding: (origin, request, protocol) => tryHolding(clientOf({ protocol }), origin, request),
    holdAnew: (subject, holding) => trafficOf(subject).eachPod?.holdAnew(holding),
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
