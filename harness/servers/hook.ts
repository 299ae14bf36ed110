import { MARK_FILE, type Server } from "./server.js";

/** A busy kept-alive connection gets another answer within this time. */
export const MARK_SECONDS = 3;
/** A server behind a proxy goes on listening for this much longer, since the proxy may still pass a request on. */
export const BEHIND_SECONDS = 5;

export interface HookEnd {
  script: string;
  /** How long it takes before the server is told to stop. */
  seconds: number;
}

/** Whether the server ends its kept-alive connections only once a hook has made the file. */
export const marksStop = ({ keepAlive }: Server): boolean => keepAlive?.code.includes(MARK_FILE) ?? false;

/** What a server's hook does after its wait, if anything. Its loop ends with the container, when the server exits. */
export function hookEndOf(server: Server, needs: { signal: boolean; keepAlive: boolean }): HookEnd | undefined {
  const marks = needs.keepAlive && marksStop(server);
  const commands = [
    ...(marks ? [`touch ${MARK_FILE}`, `sleep ${MARK_SECONDS}`] : []),
    ...(needs.signal && server.signal ? [`kill -${server.signal} 1`, "while kill -0 1; do sleep 1; done"] : []),
  ];
  return commands.length > 0 ? { script: commands.join("; "), seconds: marks ? MARK_SECONDS : 0 } : undefined;
}

/** The hook as a line of a container. A merge would leave a sleep action beside it, which Kubernetes refuses. */
export const hookLine = (waitSeconds: number, { script }: HookEnd, replacesSleep: boolean): string =>
  `lifecycle: { preStop: { ${replacesSleep ? "sleep: null, " : ""}exec: { command: [sh, -c, "sleep ${waitSeconds}; ${script}"] } } }`;
