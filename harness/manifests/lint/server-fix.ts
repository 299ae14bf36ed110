/** The fix for a container whose manifest shows which server it runs. */
import type { Change } from "../../model/result.js";
import { BEHIND_SECONDS, hookEndOf, hookLine, marksStop } from "../../servers/hook.js";
import { recogniseContainer } from "../../servers/recognise.js";
import {
  LEAST_DRAIN_SECONDS,
  MARK_FILE,
  SLACK_SECONDS,
  USUAL_REQUEST_SECONDS,
  type Server,
} from "../../servers/server.js";
import { SERVERS, type ServerId } from "../../servers/table.js";
import type { Inventory, Resource } from "../read/inventory.js";
import { dataOf, mountsOf } from "./containers/config.js";
import { hookOf } from "./containers/hook.js";
import { bareSignOf, stopsGracefully } from "./containers/images.js";
import { remembered } from "./containers/remember.js";
import { rolesOf } from "./containers/roles.js";
import type { Running } from "./containers/running.js";
import { seenInManifest } from "./containers/server.js";
import { secondsAfterSignal } from "./containers/timeouts.js";
import { ADVISED_HOOK_SECONDS, andGraceFor, graceOf, nativeSleepFor } from "./grace.js";

export interface KnownServer extends Server {
  id: ServerId;
  /** Its name, and how it is known. */
  recognition: string;
  /** Whether nothing in the manifest gives it the signal at which it drains. */
  lacksSignal: boolean;
  /** Whether a hook can run a script, and finds the server at PID 1. */
  takesScript: boolean;
}

export function serverOf(running: Running, inventory: Inventory): KnownServer | undefined {
  const { container, workload } = running;
  const found = recogniseContainer(seenInManifest(container));
  if (!found) return undefined;
  const server = SERVERS[found.id];
  // A step that lint does not know may send the signal.
  const maySignal = hookOf(running, inventory)?.steps.some(({ kind }) => kind !== "sleep");
  const hasSignal = maySignal || Boolean(container.lifecycle?.stopSignal) || stopsGracefully(container.image);
  const { shareProcessNamespace, hostPID } = workload.pod.spec;
  return {
    ...server,
    id: found.id,
    recognition: `${server.name}, recognised by ${found.by}`,
    lacksSignal: server.signal !== undefined && !hasSignal,
    takesScript: !bareSignOf(container.image) && !shareProcessNamespace && !hostPID,
  };
}

/** Whether a file that the input gives the container looks for the mark, or has the setting that `code` begins with. */
function isSet({ code }: Change, running: Running, inventory: Inventory): boolean {
  const name = code.includes(MARK_FILE) ? MARK_FILE : (/[\w-]{10,}/.exec(code)?.[0] ?? code);
  return mountsOf(running, inventory).some(({ configMap }) => namesIn(configMap).has(name));
}

const namesIn = remembered((configMap: Resource<unknown>) => {
  // The file that a server ships has its settings in comments.
  const lines = [...dataOf(configMap).values()]
    .flatMap((text) => text.split("\n"))
    .filter((it) => !/^\s*(#|;|\/\/)/.test(it));
  return new Set(
    lines.flatMap((it) => [...(it.match(/[\w-]{10,}/g) ?? []), ...(it.includes(MARK_FILE) ? [MARK_FILE] : [])]),
  );
});

/** What it needs before it finishes its requests, unless the input shows that it has that. */
export function lackedDrainOf(server: KnownServer, running: Running, inventory: Inventory): Change | undefined {
  const change = server.cutsByDefault ? server.drain?.(LEAST_DRAIN_SECONDS, USUAL_REQUEST_SECONDS) : undefined;
  return change && !isSet(change, running, inventory) ? change : undefined;
}

/** A fix of lint has one line, so longer code stays in the docs. */
export const sentenceFor = ({ where, code }: Change, { name }: Server): string =>
  code.includes("\n") ? `Put the lines that docs/servers.md has for ${name} ${where}` : `Put \`${code}\` ${where}`;

export const fixFor = (server: KnownServer, parts: string[]): string =>
  `For ${server.recognition}: ${parts.join(". ")}`;

export const waitOf = (running: Running, inventory: Inventory): number => {
  const { servers, proxies } = rolesOf(running.workload, inventory);
  const isBehind = servers.includes(running) && proxies.some((it) => serverOf(it, inventory));
  return ADVISED_HOOK_SECONDS + (isBehind ? BEHIND_SECONDS : 0);
};

/** The grace period that the mended server needs after a hook of `hookSeconds`, if the present one is too short. */
export function graceFor(
  server: KnownServer,
  hookSeconds: number,
  running: Running,
  inventory: Inventory,
): number | undefined {
  // lint has read the server's own timeout if the manifest sets it. Otherwise its default holds.
  const usual = secondsAfterSignal(running, inventory) > 0 ? undefined : server.waitsSeconds;
  const ownSeconds = lackedDrainOf(server, running, inventory) ? LEAST_DRAIN_SECONDS : usual;
  const needed = hookSeconds + (ownSeconds ?? 0) + SLACK_SECONDS;
  return ownSeconds !== undefined && needed > graceOf(running.workload) ? needed : undefined;
}

/** The hook that waits `seconds` and then stops the server, in place of any that the container has. */
export function hookFor(
  server: KnownServer,
  { seconds, keepAlive }: { seconds: number; keepAlive: boolean },
  running: Running,
  inventory: Inventory,
): string {
  const end = server.takesScript ? hookEndOf(server, { signal: server.lacksSignal, keepAlive }) : undefined;
  const total = seconds + (end?.seconds ?? 0);
  const hadSleep = Boolean(running.container.lifecycle?.preStop?.sleep);
  const line = end
    ? hookLine(seconds, end, hadSleep) + andGraceFor(total, running, inventory)
    : nativeSleepFor(running, inventory, seconds);
  const needed = graceFor(server, total, running, inventory);
  if (needed === undefined) return line;
  const [hook, advised = 0] = line.split(", and terminationGracePeriodSeconds: ");
  return `${hook}, and terminationGracePeriodSeconds: ${Math.max(needed, Number(advised))}`;
}

/** For a container with no hook. */
export function wholeFixFor(server: KnownServer, running: Running, inventory: Inventory): string {
  const canEnd = !server.isKeptAliveOff && (server.takesScript || !marksStop(server));
  const keepAlive = canEnd && server.keepAlive && !isSet(server.keepAlive, running, inventory);
  const hook = hookFor(server, { seconds: waitOf(running, inventory), keepAlive: true }, running, inventory);
  const drain = lackedDrainOf(server, running, inventory);
  const sentences = [
    ...(server.lacksSignal && !server.takesScript ? [`Give its image STOPSIGNAL SIG${server.signal}`] : []),
    ...[drain, keepAlive ? server.keepAlive : undefined].flatMap((it) => (it ? sentenceFor(it, server) : [])),
  ];
  return fixFor(server, [hook, ...sentences]);
}
