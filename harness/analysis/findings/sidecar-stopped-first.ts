import { largest } from "../../basics/tally.js";
import { inManifest } from "../../model/fixes/fix.js";
import { SIDECAR } from "../../model/trial.js";
import { duration } from "../../text/quantities.js";
import { exitTimesOf, type Termination } from "../facts/termination.js";
import { TOLERANCE_MS } from "../facts/tolerances.js";
import { share, type Rule } from "./evidence.js";

/** How long the server outlived its sidecar. */
function aloneMs(stop: Termination): number {
  const timeOf = (isSidecar: boolean): ReturnType<typeof exitTimesOf>[number] | undefined =>
    exitTimesOf({ ...stop, exits: stop.exits?.filter(({ container }) => (container === SIDECAR) === isSidecar) })[0];
  return (timeOf(false)?.fromMs ?? -Infinity) - (timeOf(true)?.toMs ?? Infinity);
}

/** This applies only to the sample app, since nothing says which of the user's containers depends on which. */
export const sidecarStoppedFirst: Rule = ({ settings, terminations, losses }) => {
  if (settings.sidecar === undefined) return undefined;
  const cutOff = terminations.filter(
    (stop) => aloneMs(stop) > TOLERANCE_MS && losses.some(({ pod }) => pod?.uid === stop.pod),
  );
  if (cutOff.length === 0) return undefined;
  return {
    message: `In ${share(cutOff, terminations)} the proxy exited up to ${duration(largest(cutOff.map(aloneMs)))} before the server behind it.`,
    fix: {
      advice: "Make it a native sidecar, which gets its signal only after the other containers have ended",
      changes: [inManifest("in the pod's spec", "initContainers: [{ name: proxy, restartPolicy: Always, … }]")],
    },
  };
};
