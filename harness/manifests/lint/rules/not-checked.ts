import { formatPath } from "../../../model/place.js";
import type { Hit, Rule } from "./rule.js";

export const notChecked: Rule = {
  severity: "warning",
  reason: "No rule was applied to these pods, so any mistake may be in them.",
  check: ({ unchecked }) =>
    unchecked.map((object): Hit => {
      const { kind, apiVersion, place, podPlace, missing } = object;
      const path = formatPath(podPlace.path.slice(place.path.length));
      return {
        about: [object],
        place: podPlace,
        message: missing
          ? `Its pods are those of ${missing}, which is not in the input.`
          : `It has pods, at ${path}, and lint does not know the kind ${kind} of ${apiVersion}.`,
        fix: missing
          ? `Add ${missing} to the input.`
          : "Lint the pods that it makes in its place: kubectl get pods -o yaml | drainlab lint -",
      };
    }),
};
