import type { Step } from "../../model/disruptions.js";
import { signalTimeOf } from "../../model/hook-time.js";
import { isLasting } from "../../model/protocols.js";
import { settingsUnder } from "../../model/versions.js";
import { hostAndPort } from "../../text/address.js";
import type { Holding } from "../../traffic/messages.js";
import type { RunningRound } from "../round/running-round.js";
import type { TrialSubject } from "../round/subject.js";

/** Tries out, on a pod that is ready now, how a request can be kept in flight until `step` signals that pod. */
export async function holdingFor(
  { probes }: RunningRound,
  { trial, view, target }: TrialSubject,
  step: Step,
): Promise<Holding | undefined> {
  const quick = target.requests?.find(({ slow }) => !slow);
  const route = view.routes.find(({ ready }) => ready);
  if (!quick || !route || isLasting(target.dialect)) return undefined;
  const settings = settingsUnder(trial, step);
  return {
    ...(await probes.callOne("tryHolding", hostAndPort(route.address, route.port), quick, target.dialect)),
    ...signalTimeOf(settings),
    graceMs: settings.graceSeconds * 1000,
    routeLagMs: (trial.traffic.lag?.routeSeconds ?? 0) * 1000,
  };
}

/** The pods that a rollback stops can have another hook, grace period and server than those that the upgrade stopped. */
export async function holdAtNewPods(round: RunningRound, subject: TrialSubject): Promise<void> {
  const holding = await holdingFor(round, subject, "rollback");
  if (holding) await round.probes.callAll("holdAnew", subject.key, holding);
}
