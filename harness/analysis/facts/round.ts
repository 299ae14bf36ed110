import type { ClusterFacts } from "../../model/run-facts.js";
import type { NodeAction, Stamp } from "../../record/entries.js";
import { isCounted } from "../../record/requests.js";
import type { RoundPlan } from "../../record/run-file.js";
import { ofType, type Digest } from "../digest/digest.js";
import { holesInSharedFiles } from "../digest/shared-files.js";
import { controlOverloads, worstDelays, type Overload, type Span } from "./overload.js";
import { wholeRepeatsOf } from "./repeats.js";

/** What the trials of a round share. */
export interface RoundFacts extends ReturnType<typeof worstDelays> {
  cluster: ClusterFacts | null;
  /** By repeat, since a virtual machine's clock drifts and jumps. */
  clockOffsetsMs: Map<number, number>;
  /** Converts the time of an entry that the harness dated to the cluster's clock. */
  clusterTimeOf(this: void, entry: Omit<Stamp, "seq">): number;
  overloads: Overload[];
  /** When the API server was away, by the harness's clock. */
  apiOutages: Span[];
  /** Whether every control was recorded to the end of this repeat. Otherwise nothing shows that the machine kept up. */
  wasWatched(repeat: number): boolean;
  /** These two are by the harness's clock. */
  nodeActedAtMs(repeat: number, action: NodeAction): number | undefined;
  nodeUnknownAtMs(repeat: number, node: string): number | undefined;
  /** How many probes were lost while the others carried on. */
  probesLost: number;
  /** Why the round broke off, or what its own record lacks. */
  gaps: { repeat: number; detail: string }[];
  /** Lines that the shared files lack. They are not reported for a trial or claim that never ended. */
  holes: string[];
  /** Whether the shared files are complete for this repeat. */
  isWhole(repeat: number): boolean;
}

export function roundFactsOf(
  round: Digest,
  controls: Digest[],
  cluster: ClusterFacts | null = null,
  plan?: RoundPlan,
): RoundFacts {
  const watched = controls.map(watchedRepeats);
  const wasWatched = (repeat: number): boolean => watched.every((repeats) => repeats.has(repeat));
  const holes = plan ? holesInSharedFiles(plan, round, controls, cluster) : [];
  // Requests with no end count too, since the worst stall is one that outlasts the record.
  const attempts = controls.flatMap(({ requests, unended }) => [...requests, ...unended]);
  const clocks = ofType(round.harness, "clock");
  const actions = ofType(round.harness, "node-action");
  const unknown = ofType(round.kubernetes, "node").filter(({ status }) => status === "Unknown");
  const clockOffsetsMs = new Map(clocks.map(({ repeat, offsetMs }) => [repeat, offsetMs]));
  return {
    cluster,
    clockOffsetsMs,
    clusterTimeOf: ({ atMs, repeat }) => atMs + (clockOffsetsMs.get(repeat) ?? clocks[0]?.offsetMs ?? 0),
    overloads: controlOverloads(attempts),
    apiOutages: ofType(round.harness, "api-outage"),
    wasWatched,
    holes,
    isWhole: (repeat) => holes.length + round.holes.length === 0 && wasWatched(repeat) && clockOffsetsMs.has(repeat),
    nodeActedAtMs: (repeat, action) =>
      actions.find((entry) => entry.repeat === repeat && entry.action === action)?.atMs,
    nodeUnknownAtMs: (repeat, node) => unknown.find((entry) => entry.repeat === repeat && entry.name === node)?.atMs,
    probesLost: round.harness.filter(({ type }) => type === "probe-lost").length,
    gaps: [...ofType(round.harness, "gap"), ...round.holes.map((detail) => ({ repeat: 0, detail }))],
    ...worstDelays(attempts),
  };
}

function watchedRepeats(control: Digest): Set<number> {
  const whole = wholeRepeatsOf(control);
  return new Set(
    control.requests.filter((request) => isCounted(request) && whole.has(request.repeat)).map(({ repeat }) => repeat),
  );
}
