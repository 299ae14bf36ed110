import { adviceOnly } from "../../model/fixes/fix.js";
import { isKill } from "../../model/kubernetes/exit.js";
import { isOurStream } from "../../model/streams.js";
import { seconds } from "../../text/quantities.js";
import { graceSecondsOf } from "../facts/termination.js";
import { isOutOfMemory, share, type Rule } from "./evidence.js";
import { CUT_SHORT, hadGraceRunOut } from "./grace.js";
import { streamHeldPod } from "./protocols/streams.js";
import { graceFix, handlerFix, podFix } from "./remedy.js";
import { signalIgnored } from "./signal-ignored.js";
import { onlyCloses } from "./timing.js";

export const sigkill: Rule = (evidence) => {
  const { settings, terminations } = evidence;
  const killed = terminations.filter(({ exits }) => exits?.some(isKill));
  const example = killed.find(({ logIsWhole }) => logIsWhole) ?? killed[0];
  if (!example) return undefined;
  const count = `${share(killed, terminations)} got SIGKILL (exit 137)`;
  if (killed.some(({ exits }) => exits?.some(isOutOfMemory))) {
    return { message: `${count}, out of memory while stopping.`, fix: adviceOnly("Raise resources.limits.memory") };
  }
  const killedAtMs = example.exits?.find(isKill)?.atMs;
  const step = example.byNodeShutdown ? "poweroff" : example.step;
  const early = step === "force-delete" || step === "poweroff" ? CUT_SHORT[step] : undefined;
  const killedByMs = killedAtMs ?? (example.gone ? example.toMs : Infinity);
  if (early && !hadGraceRunOut(killedByMs, example, settings)) {
    const when = `${killedAtMs === undefined ? "within" : "after"} ${seconds(killedByMs - example.graceFromMs)} of a grace period of ${graceSecondsOf(example, settings)} s`;
    return { message: `${count} ${when}: ${early.message}.`, fix: early.fix };
  }
  const message = `${count} when the grace period of ${graceSecondsOf(example, settings)} s had run out`;
  const ofStreams = streamHeldPod(evidence)?.fix;
  if (ofStreams) return { message: `${message}.`, fix: ofStreams };
  const { signalAtMs, graceFromMs } = example;
  if (signalAtMs === undefined) {
    const program = evidence.trial.traffic.streams.some(isOurStream) ? "server" : "program";
    const fix =
      signalIgnored(evidence)?.fix ??
      podFix(`Check that SIGTERM gets to the ${program}, and leave time for the hook and then the drain`, evidence);
    return { message: `${message}.`, fix };
  }
  if (settings.preStop && hadGraceRunOut(signalAtMs, example, settings)) {
    return {
      message: `${message}: the preStop hook spent it, and SIGTERM came only after ${seconds(signalAtMs - graceFromMs)}.`,
      fix: graceFix(evidence),
    };
  }
  if (onlyCloses(evidence)) {
    return {
      message: `${message}: close() waits for kept-alive connections, and busy ones never end.`,
      fix: handlerFix(evidence),
    };
  }
  return { message: `${message}, with the server still draining.`, fix: graceFix(evidence) };
};
