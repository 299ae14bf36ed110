/** Whether the files that a round's trials share are whole: the round's own, and its controls'. */
import type { ClusterFacts } from "../../model/run-facts.js";
import type { Sources } from "../../record/entries.js";
import type { RoundPlan } from "../../record/run-file.js";
import { hasPhase, linesMissing, ofType, type Digest } from "./digest.js";

type Source = keyof Sources;

/** The round's own holes are among its gaps, so only what its line numbers cannot show is listed of it. */
export function holesInSharedFiles(
  { folder, controls: folders }: Pick<RoundPlan, "folder" | "controls">,
  round: Digest,
  controls: Digest[],
  cluster: ClusterFacts | null,
): string[] {
  // A round that records its beginning also ends its folders with the lengths of their files.
  const hasLengths = hasPhase(round, "deploy");
  const lacking = (digest: Digest, byContent: () => Source[]): Source[] =>
    hasLengths ? (hasPhase(digest, "done") ? [] : ["harness"]) : cluster ? byContent() : [];
  const named = (within: string | undefined, sources: Source[]): string[] =>
    [...new Set(sources)].map((source) => linesMissing(`${within}/${source}.ndjson`));
  return [
    ...named(
      folder,
      lacking(round, () => lackingInRound(round, cluster)),
    ),
    ...controls.flatMap((control, index) =>
      named(folders[index], [...control.damaged, ...lacking(control, () => lackingInControl(control))]),
    ),
  ];
}

/** With no lengths, a file is held to what the others say happened. */
function lackingInRound({ harness, kubernetes }: Digest, cluster: ClusterFacts | null): Source[] {
  // The nodes of a user's cluster are not watched.
  if (!cluster || cluster.context !== undefined) return [];
  const states = ofType(kubernetes, "node");
  const actions = ofType(harness, "node-action");
  const offs = actions.filter(({ action }) => action === "off");
  const wasRestored = (off: (typeof offs)[number]): boolean =>
    actions.some(({ action, seq }) => action === "restored" && seq > off.seq);
  const wasSeenBack = (off: (typeof offs)[number]): boolean =>
    states.some(({ name, ready, atMs }) => name === off.node && ready && atMs > off.atMs);
  const lacksNodes = new Set(states.map(({ name }) => name)).size < cluster.nodes;
  return [
    ...(lacksNodes || offs.some((off) => wasRestored(off) && !wasSeenBack(off)) ? (["kubernetes"] as const) : []),
    ...(offs.some((off) => wasSeenBack(off) && !wasRestored(off)) && !harness.some(({ type }) => type === "gap")
      ? (["harness"] as const)
      : []),
  ];
}

function lackingInControl({ harness, kubernetes, requests }: Digest): Source[] {
  const last = requests.findLast(({ phase, error }) => phase === "baseline" && !error);
  if (!last) return [];
  const isThere: Partial<Record<Source, boolean>> = {
    harness: harness.some((it) => it.type === "phase" && it.phase === "baseline" && it.repeat === last.repeat),
    kubernetes: kubernetes.some((it) => it.type === "endpoints" && it.endpoints.some(({ ready }) => ready)),
    app: last.arrivedMs !== undefined,
  };
  return (Object.keys(isThere) as Source[]).filter((source) => !isThere[source]);
}
