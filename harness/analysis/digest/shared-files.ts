/** Whether the files that a round's trials share are whole: the round's own, and its controls'. */
import type { ClusterFacts } from "../../model/run-facts.js";
import type { Sources } from "../../record/entries.js";
import type { RoundPlan } from "../../record/run-file.js";
import { hasPhase, linesMissing, ofType, type Digest } from "./digest.js";

type Source = keyof Sources;

/** Names the files that lack their end. Lines that are missing from the round's numbering are among its `gaps`. */
export function holesInSharedFiles(
  { folder, controls: folders }: Pick<RoundPlan, "folder" | "controls">,
  round: Digest,
  controls: Digest[],
  cluster: ClusterFacts | null,
): string[] {
  // A round that records its beginning also ends its folders with the lengths of their files.
  const hasLengths = hasPhase(round, "deploy");
  function holesIn(within: string | undefined, digest: Digest, damaged: Source[], byContent: Source[]): string[] {
    const byLength: Source[] = hasPhase(digest, "done") ? [] : ["harness"];
    const sources = new Set([...damaged, ...(hasLengths ? byLength : byContent)]);
    return [...sources].map((source) => linesMissing(`${within}/${source}.ndjson`));
  }
  const ofControls = controls.flatMap((control, index) =>
    holesIn(folders[index], control, control.damaged, cluster ? lackingInControl(control) : []),
  );
  return [...holesIn(folder, round, [], lackingInRound(round, cluster)), ...ofControls];
}

/** A record from the first release has no lengths, so each file is compared with what the others say happened. */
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
