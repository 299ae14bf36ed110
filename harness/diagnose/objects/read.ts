/** Reads events and pods as kubectl prints them. */
import type { CoreV1Event, V1Pod } from "@kubernetes/client-node";
import type { z } from "zod";
import { eventShape, podShape } from "../../explain/dump/shapes.js";
import { EMPTY_LIST } from "../../explain/dump/sources.js";
import type { Problems } from "../../input/problems.js";
import { labelOf } from "../../input/read-text.js";
import { shapeChecker } from "../../manifests/read/loose-shapes.js";
import { readManifests } from "../../manifests/read/read.js";
import { knownPodsOf, type KnownPod } from "./known-pods.js";

const TABLE = /^(NAMESPACE +)?(LAST SEEN +TYPE|NAME +READY) |^Name: +\S+\nNamespace: /m;

export async function readKnownPods(sources: string[], problems: Problems): Promise<KnownPod[]> {
  let hasEmptyList = false;
  const objects = await readManifests(sources, problems, {
    precheck(text) {
      hasEmptyList ||= EMPTY_LIST.test(text);
      const index = TABLE.exec(text)?.index;
      const message = "this is kubectl's text for people, which has no exact times; run kubectl get with -o json";
      return index === undefined ? undefined : { index, message };
    },
  });
  const check = shapeChecker(problems);
  const parsed = <Value>(kind: string, shape: z.ZodType<Value>): Value[] =>
    objects.filter((it) => it.kind === kind).flatMap(({ value, place }) => check(shape, value, place) ?? []);
  const pods = parsed("Pod", podShape) as unknown as V1Pod[];
  const events = parsed("Event", eventShape) as unknown as CoreV1Event[];
  problems.throwIfAny();
  // A kubectl that failed leaves an empty file.
  if (pods.length + events.length === 0 && !hasEmptyList)
    problems.about(sources.map(labelOf).join(", "), "there is no Event or Pod in it; manifests go after -f");
  return knownPodsOf(pods, events);
}
