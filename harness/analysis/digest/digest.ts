import {
  bySource,
  SOURCES,
  type ConntrackEntry,
  type GatewayEntry,
  type Recorded,
  type Sources,
  type Stamp,
  type Stamped,
} from "../../record/entries.js";
import { readInto, type EntrySink } from "../../record/reader.js";
import type { SentRequest, Request } from "../../record/requests.js";
import { joinClient } from "./client.js";
import { addLine, noLines, type PodLines } from "./pod-log.js";
import { createRequestJoin } from "./request-join.js";

export type Connection = Omit<ConntrackEntry, "type"> & { atMs: number };

/** One folder of a record, with the four or five lines about each request joined into one object. */
export interface Digest extends Pick<Recorded, "harness" | "kubernetes" | "client"> {
  /** The probe's entries, without the starts and ends of requests. */
  probe: Recorded["probe"];
  /** The states of the gateway's own pods. */
  gateway: Stamped<GatewayEntry & { type: "pod" }>[];
  /** In the order in which they began. */
  requests: Request[];
  /** Requests that were still open when the record stopped. Each is taken to end there, though it took longer. */
  unended: SentRequest[];
  /** Requests that were lost with their probe, and when drainlab learned of that. */
  abandoned: { request: SentRequest; noticed: Stamp }[];
  /** By pod. */
  logs: Map<string, PodLines>;
  connections: Connection[];
  /** The files that have lost lines, and a reason for each. */
  damaged: (keyof Sources)[];
  holes: string[];
}

export function ofType<E extends { type: string }, T extends E["type"]>(entries: E[], type: T): (E & { type: T })[] {
  return entries.filter((entry): entry is E & { type: T } => entry.type === type);
}

export const hasPhase = ({ harness }: Digest, phase: "deploy" | "done"): boolean =>
  harness.some((entry) => entry.type === "phase" && entry.phase === phase);

export const RUN_AGAIN = "Run the trial again.";

export function linesMissing(file: string, cutAt?: number): string {
  const cut = cutAt === undefined ? "" : `, from line ${cutAt} on, which is cut off or damaged`;
  return `The record has a gap: lines of ${file} are missing${cut}. ${RUN_AGAIN}`;
}

function createDigester(): EntrySink & { finish(): Digest } {
  const digest: Omit<Digest, "requests" | "unended" | "abandoned" | "damaged" | "holes"> = {
    harness: [],
    kubernetes: [],
    probe: [],
    gateway: [],
    client: [],
    logs: new Map(),
    connections: [],
  };
  const files = bySource<{ lines: number; isNumbered: boolean; cutAt?: number }>(() => ({
    lines: 0,
    isNumbered: true,
  }));
  const join = createRequestJoin();
  const abandonments = new Map<string, Stamp>();
  // Each parsed line has its own copy of an address, so sharing one copy saves memory.
  const addresses = new Map<string, string>();

  const take: { [Source in keyof Sources]: (entry: Stamped<Sources[Source]>) => void } = {
    harness: (entry) => digest.harness.push(entry),
    kubernetes: (entry) => digest.kubernetes.push(entry),
    probe(entry) {
      if (entry.type === "start") join.start(entry);
      else if (entry.type === "end") join.end(entry);
      else if (entry.type === "opened") join.opened(entry);
      else if (entry.type === "abandoned") abandonments.set(entry.id, entry);
      else digest.probe.push(entry);
      join.reach(entry.atMs);
    },
    nginx: (entry) => entry.type === "request" && join.proxied(entry),
    gateway(entry) {
      if (entry.type === "request") join.routed(entry);
      else if (entry.type === "attempt") join.attempted(entry);
      else if (entry.type === "pod") digest.gateway.push(entry);
    },
    app(entry) {
      if (entry.type === "request") join.arrived(entry);
      const lines = digest.logs.get(entry.pod) ?? noLines();
      digest.logs.set(entry.pod, addLine(lines, entry));
    },
    client: (entry) => digest.client.push(entry),
    conntrack({ type, port, address, atMs }) {
      if (type !== "connection") return;
      if (!addresses.has(address)) addresses.set(address, address);
      digest.connections.push({ port, address: addresses.get(address) ?? address, atMs });
    },
  };

  function isDamaged(source: keyof Sources): boolean {
    const { lines, isNumbered, cutAt } = files[source];
    const written = digest.harness.find((entry) => entry.type === "lengths")?.lines[source] ?? 0;
    return cutAt !== undefined || !isNumbered || lines < written;
  }

  function finish(): Digest {
    digest.probe.push(...joinClient(digest, join));
    const { requests, unended: open } = join.finish();
    const abandoned = open.flatMap((request) => {
      const noticed = abandonments.get(request.id);
      return noticed ? { request, noticed } : [];
    });
    const damaged = SOURCES.filter(isDamaged);
    const holes = damaged.map((source) => linesMissing(`${source}.ndjson`, files[source].cutAt));
    return { ...digest, requests, unended: open.filter(({ id }) => !abandonments.has(id)), abandoned, damaged, holes };
  }

  return {
    add(source, entry) {
      const file = files[source];
      if (entry.seq !== ++file.lines) file.isNumbered = false;
      take[source](entry);
    },
    cut: (source, line) => void (files[source].cutAt = line),
    finish,
  };
}

export async function readDigest(recordFolder: string, folder: string): Promise<Digest> {
  const digester = createDigester();
  await readInto(digester, recordFolder, folder);
  return digester.finish();
}

export function digestOf(recorded: Recorded): Digest {
  const digester = createDigester();
  for (const source of SOURCES) {
    for (const entry of recorded[source] as (Sources[typeof source] & Stamp)[]) digester.add(source, entry);
  }
  return digester.finish();
}
