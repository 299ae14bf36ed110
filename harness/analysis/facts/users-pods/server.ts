/** What the record shows of the server in the user's pods. */
import { isUpgrade } from "../../../model/disruptions.js";
import type { TrialResult } from "../../../model/result.js";
import type { SeenServer } from "../../../model/seen-server.js";
import type { Trial } from "../../../model/trial.js";
import { recognisePod, type ServersOfPod } from "../../../servers/recognise.js";
import { SERVERS } from "../../../servers/table.js";
import { ofType, type Digest } from "../../digest/digest.js";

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
