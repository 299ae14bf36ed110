import { VIAS, type Via } from "./paths.js";
import { CONNECTIONS, type Connection, type Stream } from "./trial.js";

export const WHY_INGRESS_IS_FRESH =
  "ingress cannot be keep-alive: nginx keeps no connections to pods that are picked for each request; use proxy or service for kept-alive connections";

export const WHY_LAG_NEEDS_INGRESS = "delays only the ingress path, which is not among the streams";

export const hasIngress = (streams: readonly Stream[]): boolean => streams.some(({ via }) => via === "ingress");

/** One that is sent at the trial's rate, by a way that real clients take. The others go straight to a pod, to test its stop. */
export const isSteady = (stream: Stream | undefined): boolean => stream?.via !== "pod";

/** For a copy, beside its steady streams: the requests that are held in flight, and a kept-alive connection to each pod. */
export function straightStreams(asked: readonly Stream[]): Stream[] {
  const keepsAlive = asked.some(({ connection }) => connection === "keep-alive");
  return CONNECTIONS.filter((it) => it === "fresh" || keepsAlive).map((connection) => ({ via: "pod", connection }));
}

export function isPossible({ via, connection }: Stream): boolean {
  return !(via === "ingress" && connection === "keep-alive");
}

/** Every possible stream that the flags allow. A flag that was not given allows everything. */
export function allowedStreams(vias: readonly Via[], connections: readonly Connection[]): Stream[] {
  return (vias.length > 0 ? vias : VIAS)
    .flatMap((via) => (connections.length > 0 ? connections : CONNECTIONS).map((connection) => ({ via, connection })))
    .filter(isPossible);
}

/** The scenario's streams that the flags allow, and new ones for each value asked for that none of those has. */
export function chooseStreams(
  streams: readonly Stream[],
  vias: readonly Via[],
  connections: readonly Connection[],
): Stream[] {
  const allowed = allowedStreams(vias, connections);
  const kept = streams.filter((own) => allowed.some((it) => it.via === own.via && it.connection === own.connection));
  const added = allowed.filter(
    ({ via, connection }) =>
      (vias.includes(via) && !kept.some((own) => own.via === via)) ||
      (connections.includes(connection) && !kept.some((own) => own.connection === connection)),
  );
  return [...kept, ...added];
}

export const nameOfStream = ({ via, connection, script }: Stream): string => script ?? `${via} ${connection}`;
