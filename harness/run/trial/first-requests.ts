import { waitFor } from "../../basics/wait.js";
import { stepsOf } from "../../model/disruptions.js";
import { describeRequest, type RequestSpec } from "../../scenario/requests.js";
import { hostAndPort } from "../../text/address.js";
import { forUrl, type SingleResult, type UserRequest } from "../../traffic/messages.js";
import type { RunningRound } from "../round/running-round.js";
import type { TrialSubject } from "../round/subject.js";
import { holdingFor } from "./holding.js";
import { explainRefusal, mayPassSoon } from "./unanswered.js";

const ENDPOINT_TIMEOUT_MS = 15_000;
// A pod with no readiness probe is Ready before it listens.
const STARTING_MS = 15_000;

/**
 * Sends each of the user's requests once before any stream does, outside the counts, to learn how long it takes.
 * If the streams would be useless, it returns the reason.
 */
export async function tryRequests(round: RunningRound, subject: TrialSubject): Promise<string | undefined> {
  const { probes, signal } = round;
  const { requestsToTry, triesHolding, view, target, trial } = subject;
  if (trial.traffic.streams.some(({ script }) => script)) {
    const error = await probes.callOne("inspectScript", target);
    if (error !== undefined)
      return `k6 cannot load the script. Fix it, or name a build that can with --k6-binary.\n${error}`;
  }
  if (!requestsToTry) return undefined;
  const { serviceTarget, host } = requestsToTry;
  const route = await waitFor(() => view.routes.find(({ ready }) => ready), { timeoutMs: ENDPOINT_TIMEOUT_MS, signal });
  if (!route)
    return `service/${serviceTarget.service} has no ready endpoint on its port ${serviceTarget.port}. Check its selector and its targetPort.`;

  async function attempt(send: () => Promise<SingleResult>): Promise<SingleResult> {
    let tried = await send();
    const isDecided = async (): Promise<boolean> => !mayPassSoon(tried) || !mayPassSoon((tried = await send()));
    await waitFor(isDecided, { timeoutMs: STARTING_MS, intervalMs: 500, signal });
    return tried;
  }

  const origin = hostAndPort(route.address, route.port);
  const requests: UserRequest[] = [];
  for (const given of requestsToTry.requests) {
    const request: RequestSpec = { ...given, headers: { host, ...given.headers } };
    const tried = await attempt(() => probes.callOne("sendOnce", origin, request));
    const refusal = explainRefusal(tried, request, `port ${route.port} of a pod`);
    if (refusal) return `${describeRequest(request)} ${refusal}`;
    requests.push({ ...request, workMs: tried.tookMs, index: requests.length, isUnframed: tried.isUnframed });
  }
  target.requests = requests;

  const signalling = stepsOf(trial.disruption).find((step) => step !== "power-cut");
  if (triesHolding && signalling) target.holding = await holdingFor(round, subject, signalling);

  const quick = requests.find(({ slow }) => !slow);
  const [{ url }, local] = [target, probes.members.find(({ node }) => node === undefined)];
  if (!url || !local || !quick) return undefined;
  const request = forUrl(url, quick);
  const refusal = explainRefusal(await local.channel.call("sendOnce", url, request), request, undefined);
  return refusal && `Through --url, ${describeRequest(request)} ${refusal}`;
}
