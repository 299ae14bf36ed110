import { RUN_AGAIN } from "../../digest/digest.js";
import { isOver } from "../../facts/termination.js";
import { aboutPods, unknownIf, type RepeatChecker } from "../checker.js";

export const podExits: RepeatChecker = ({ terminations }) => {
  const unclear = terminations.filter(({ outside }) => outside?.hookOutlivedIt === "perhaps");
  const withNoExit = terminations.filter((stop) => isOver(stop) && !stop.exits);
  const withPartialLog = terminations.filter((stop) => isOver(stop) && !stop.outside && !stop.logIsWhole);
  return unknownIf(
    aboutPods(
      unclear,
      "exited with 0 just as the kubelet reported FailedPreStopHook. The hook failed, or was killed because it had stopped the server: " +
        "drainlab's own cluster can tell which.",
    ),
    aboutPods(withNoExit, `went with no exit code on record, so SIGKILL cannot be ruled out. ${RUN_AGAIN}`),
    aboutPods(withPartialLog, `left an incomplete log. ${RUN_AGAIN}`),
  );
};
