import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readAccessLogs } from "../../access-log/read.js";
import { Problems } from "../../input/problems.js";
import { readManifests } from "../../manifests/read/read.js";
import { causeOf } from "../answer/groups.js";
import { deployedIn } from "../objects/deployed.js";
import { readKnownPods } from "../objects/read.js";
import { answerTo } from "./answer.js";

/** Diagnoses a folder of `recordRealLogs`, and sets each failure's cause beside the one that the full record observed. */
export async function agreementIn(folder: string, { events = true, manifests = true, log = "access.log" } = {}) {
  const truth = JSON.parse(readFileSync(join(folder, "truth.json"), "utf8"));
  const [problems, requests] = [new Problems(), []];
  await readAccessLogs([join(folder, log)], {}, (request) => requests.push(request));
  if (requests.length !== truth.ids.length) throw new Error(`Only ${requests.length} lines of ${folder} were read`);
  const { incident, counted } = answerTo(requests, {
    known: events ? await readKnownPods([join(folder, "events.json")], problems) : undefined,
    deployed: manifests ? deployedIn(await readManifests([join(folder, "k8s")], problems), undefined, problems) : [],
  });
  const pairs = truth.failures.map(({ id, cause, basis }) => {
    const { startMs, attempts } = requests[truth.ids.indexOf(id)];
    const [{ address, tookMs } = { tookMs: 0 }] = attempts;
    const isIt = ({ fault, pod }) =>
      pod?.address === address &&
      fault.firstStartMs <= startMs &&
      startMs <= fault.lastStartMs &&
      Math.abs(fault.lastEndMs - startMs - tookMs) < 500;
    const reason = counted.find(isIt)?.reason;
    return { id, seen: cause, basis, blind: reason && causeOf(reason), candidates: reason?.causes ?? [] };
  });
  return {
    incident,
    pairs,
    agreed: pairs.filter(({ seen, blind }) => seen === blind).length,
    /** The observed cause is not among those that it names. */
    wrong: pairs.filter(({ seen, candidates }) => !candidates.includes(seen)).length,
    lagSeconds: Math.max(...Object.values(truth.lagsMs)) / 1000,
    lagsMs: truth.lagsMs,
  };
}
