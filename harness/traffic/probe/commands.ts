import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { Pool } from "undici";
import { isSteady } from "../../model/streams.js";
import { mergeStatuses, NGINX_PORT, type Commands, type FlowSpec, type FlowStatus } from "../messages.js";
import { inspectScript, startScript } from "./engines/k6/script.js";
import { replayedStreams, startK6Streams } from "./engines/k6/streams.js";
import { startFlow } from "./flow.js";
import { workOf } from "./holds.js";
import type { Flow, Recording } from "./ledger.js";
import { checkListeners, type Listeners } from "./listeners.js";
import type { Logs } from "./logs.js";
import { freshLink } from "./paths/links.js";
import { startStraightFlow, type StraightFlow } from "./paths/pod/flow.js";
import { tryHolding } from "./paths/pod/try-holding.js";
import { sendSingle } from "./single.js";

interface Traffic {
  flows: Flow[];
  /** Also among the flows. */
  straight: StraightFlow | undefined;
  listeners: Listeners;
}

/** What a probe does for the harness, be it in a pod or, for the `url` path, in the harness's own process. */
export function createCommands(logs: Logs): Commands {
  // As many connections as there are requests, so that none waits for another.
  const nginx = new Pool(`http://127.0.0.1:${NGINX_PORT}`, { connections: null, keepAliveTimeout: 60_000 });
  const subjects = new Map<string, Traffic>();

  function trafficOf(subject: string): Traffic {
    const traffic = subjects.get(subject);
    if (!traffic) throw new Error(`${subject} has no traffic`);
    return traffic;
  }

  function startFlows(spec: FlowSpec, record: Recording): Flow[] {
    const own = [...spec.streams.keys()].filter(
      (index) => isSteady(spec.streams[index]) && (spec.streams[index]?.via === "url") === (spec.url !== undefined),
    );
    const builtIn = own.filter((index) => !spec.streams[index]?.script);
    const usesK6 = spec.engine === "k6" && !spec.url;
    const replayed = usesK6 ? replayedStreams(spec, builtIn) : [];
    for (const entry of replayed) record({ type: "replay-avoided", ...entry });
    const ofK6 = builtIn.filter((index) => usesK6 && !replayed.some(({ stream }) => stream === index));
    const ofUndici = builtIn.filter((index) => !ofK6.includes(index));
    return [
      // The first flow is told the routes.
      ...(ofK6.length > 0 ? [startK6Streams(spec, ofK6, record)] : []),
      ...(ofK6.length === 0 || ofUndici.length > 0 ? [startFlow(spec, ofUndici, nginx, record)] : []),
      ...own.filter((index) => !builtIn.includes(index)).map((index) => startScript(spec, index, record)),
    ];
  }

  const statusOf = ({ flows }: Traffic): FlowStatus => mergeStatuses(flows.map((flow) => flow.status()));

  const commands: Commands = {
    now: () => Date.now(),
    start(spec) {
      const record: Recording = (entry) => logs.append(spec.subject, spec.repeat, entry);
      const listeners = checkListeners(record);
      // Each further probe would take one more of a server's workers.
      const goesStraight = (spec.probe ?? 1) === 1 && !spec.streams.every(isSteady);
      const straight = goesStraight ? startStraightFlow(spec, listeners.hasClosed, record) : undefined;
      const flows = [...startFlows(spec, record), ...(straight ? [straight] : [])];
      subjects.set(spec.subject, { flows, straight, listeners });
    },
    enter: (subject, phase) => trafficOf(subject).flows.forEach((flow) => flow.enter(phase)),
    route(subject, addresses, pods) {
      subjects.get(subject)?.flows[0]?.route(addresses);
      subjects.get(subject)?.listeners.add(pods.stopping);
      subjects.get(subject)?.straight?.follow(pods);
    },
    send: (request) => sendSingle(request, (entry) => logs.append(request.subject, 1, entry)),
    async sendOnce(origin, request) {
      const [link, startMs] = [freshLink(origin), performance.now()];
      const { error, location, localPort, unframed } = await link.send({
        id: "check",
        ...workOf({ ...request, workMs: 0 }),
      });
      const tookMs = Math.round(performance.now() - startMs);
      return { error, location, connected: localPort !== undefined, isUnframed: unframed && true, tookMs };
    },
    tryHolding,
    put(file, base64) {
      mkdirSync(dirname(file), { recursive: true });
      appendFileSync(file, base64, "base64");
    },
    inspectScript,
    async stop(subject) {
      const { flows, listeners } = trafficOf(subject);
      subjects.delete(subject);
      await listeners.stop();
      return mergeStatuses(await Promise.all(flows.map((flow) => flow.stop())));
    },
    stopAll: () => [...subjects.keys()].forEach((subject) => void commands.stop(subject)),
    status: () => Object.fromEntries([...subjects].map(([subject, traffic]) => [subject, statusOf(traffic)])),
    read: logs.read,
  };
  return commands;
}
