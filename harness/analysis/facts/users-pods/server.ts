/** What the record shows of the server in the user's pods. */
import { bareSignOf } from "../../../manifests/lint/containers/images.js";
import { isUpgrade } from "../../../model/disruptions.js";
import type { TrialResult } from "../../../model/result.js";
import type { SeenServer } from "../../../model/seen-server.js";
import type { Trial } from "../../../model/trial.js";
import { recognisePod, type Recognised, type ServersOfPod } from "../../../servers/recognise.js";
import { SERVERS } from "../../../servers/table.js";
import { ofType, type Digest } from "../../digest/digest.js";

/** As PID 1, these pass a signal on. A shell does once it has `exec`. */
const PASSES_SIGNALS = /^(tini|dumb-init|docker-init|catatonit|(ba|a|da|k|z)?sh)(-static)?( |$)/;

export type KnownServers = ServersOfPod & Pick<SeenServer, "sharesProcesses">;

export const seenServerOf = ({ harness }: Digest): SeenServer | undefined => ofType(harness, "server")[0];

export function knownServersOf(digest: Digest): KnownServers | undefined {
  const seen = seenServerOf(digest);
  const servers = seen && recognisePod(seen);
  return servers && { ...servers, sharesProcesses: seen.sharesProcesses };
}

export function nameOfServers({ front, behind }: ServersOfPod): string {
  return behind ? `${SERVERS[behind.id].name} behind ${SERVERS[front.id].name}` : SERVERS[front.id].name;
}

export function serverResultOf(trial: Trial, digest: Digest): Pick<TrialResult, "pid1" | "server"> {
  const pid1 = seenServerOf(digest)?.containers[0]?.pid1;
  const servers = knownServersOf(digest);
  const { front, behind } = servers ?? {};
  return {
    // The pod was looked at before the first disruption.
    ...(pid1 && { pid1: isUpgrade(trial.disruption) ? `${pid1} (old version)` : pid1 }),
    ...(servers &&
      front && {
        server: {
          id: (behind ?? front).id,
          name: nameOfServers(servers),
          by: behind ? `${behind.by} and ${front.by}` : front.by,
        },
      }),
  };
}

/** Whether a signal to the container's first process gets to the server. Unless that was seen, it is taken to. */
export function getsSignals({ id, container }: Recognised): boolean {
  const first = container.programs?.[0];
  return first === undefined || Boolean(SERVERS[id].program?.test(first)) || PASSES_SIGNALS.test(first);
}

/** Whether a hook can run a script in its container, and finds the server at PID 1 if it has to. */
export const takesScript = ({ id, container }: Recognised, sharesProcesses: boolean): boolean =>
  !bareSignOf(container.image) && (SERVERS[id].signal === undefined || !sharesProcesses);
