import { closingSecondsFor, MARK_FILE, USUAL_REQUEST_SECONDS, type Server } from "./server.js";

/** A server behind a proxy goes on listening for this much longer, since the proxy may still pass a request on. */
export const BEHIND_SECONDS = 5;

export interface HookEnd {
  script: string;
  /** How long it takes before the server is told to stop. */
  seconds: number;
}

/** Whether the server ends its kept-alive connections only once a hook has made the file. */
export const marksStop = ({ keepAlive }: Server): boolean => keepAlive?.code.includes(MARK_FILE) ?? false;

/** How much longer the hook waits for kept-alive connections to end. The usual wait outlasts a usual request. */
function keepAliveSeconds(server: Server, requestSeconds: number): number {
  if (marksStop(server)) return closingSecondsFor(requestSeconds);
  return server.closesByAge ? requestSeconds - USUAL_REQUEST_SECONDS : 0;
}

/** What a server's hook does after its wait, if anything. Its loop ends with the container, when the server exits. */
export function hookEndOf(
  server: Server,
  needs: { signal: boolean; keepAlive: boolean },
  requestSeconds = USUAL_REQUEST_SECONDS,
): HookEnd | undefined {
  const seconds = needs.keepAlive ? keepAliveSeconds(server, requestSeconds) : 0;
  const commands = [
    ...(needs.keepAlive && marksStop(server) ? [`touch ${MARK_FILE}`] : []),
    ...(seconds > 0 ? [`sleep ${seconds}`] : []),
    ...(needs.signal && server.signal ? [`kill -${server.signal} 1`, "while kill -0 1; do sleep 1; done"] : []),
  ];
  return commands.length > 0 ? { script: commands.join("; "), seconds } : undefined;
}

/** The hook as a line of a container. A merge would leave a sleep action beside it, which Kubernetes refuses. */
export const hookLine = (waitSeconds: number, { script }: HookEnd, replacesSleep: boolean): string =>
  `lifecycle: { preStop: { ${replacesSleep ? "sleep: null, " : ""}exec: { command: [sh, -c, "sleep ${waitSeconds}; ${script}"] } } }`;
