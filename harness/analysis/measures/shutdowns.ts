import type { Shutdown } from "../../model/result.js";
import type { Measured } from "../facts/shutdown.js";
import { missedSignal, showedNoSign } from "../findings/missed-signal.js";

/** A pod's times, with whether its server acted on the signal. */
export function shutdownResultOf({ stop, shutdown }: Measured): Shutdown {
  return missedSignal(stop) || showedNoSign(stop) ? { ...shutdown, ignoredSignal: true } : shutdown;
}
