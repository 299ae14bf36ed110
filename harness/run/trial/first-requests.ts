import { waitFor } from "../../basics/wait.js";
import type { UsualPath } from "../../manifests/pick/paths.js";
import { stepsOf } from "../../model/disruptions.js";
import { PROTOCOLS } from "../../model/protocols.js";
import { describePath } from "../../plan/own-service/user-requests.js";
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

/** Returns the first of the other paths that gives a success, if the server turned the first path down. */
async function trySpare(
  { error }: SingleResult,
  paths: UsualPath[],
  send: (path: string) => Promise<SingleResult>,
): Promise<{ usual?: UsualPath; tried: SingleResult } | undefined> {
  if (error === undefined || !PROTOCOLS.http1.isStatus(error)) return undefined;
  for (const usual of paths) {
    const tried = await send(usual.path);
    if (tried.error === undefined) return { usual, tried };
  }
  return undefined;
}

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
  const { serviceTarget, host, dialect } = requestsToTry;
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
    const servername = request.headers.host?.replace(/:\d+$/, "");
    if (dialect) target.dialect = { ...target.dialect, ...dialect, tls: dialect.tls && { ...dialect.tls, servername } };
    const send = (it: RequestSpec): Promise<SingleResult> =>
      attempt(() => probes.callOne("sendOnce", origin, it, target.dialect));
    const explain = (tried: SingleResult): string | undefined =>
      explainRefusal(tried, request, `port ${route.port} of a pod`, target.dialect);
    const isGrpc = target.dialect?.protocol === "grpc";
    const name = isGrpc ? request.path.slice(1) : describeRequest(request);

    if (isGrpc && request.message === undefined) {
      const call = await (await import("./grpc-call.js")).findCall(request, send);
      if ("failed" in call) return `The reflection for ${name} ${explain(call.failed)}`;
      if ("refusal" in call) return `${name} ${call.refusal}`;
      request.message = call.message;
      target.dialect = { ...target.dialect, isStreaming: call.isStreaming };
    }
    const first = await send(request);
    const spare = requests.length === 0 ? (requestsToTry.paths ?? []).slice(1) : [];
    const { usual, tried } = (await trySpare(first, spare, (path) => send({ ...request, path }))) ?? { tried: first };
    const refusal = explain(tried);
    if (refusal) return `${name} ${refusal}`;
    subject.serverHeaders ??= tried.serverHeaders;
    if (usual) {
      const detail = `${name} got ${first.error}, so the requests went to ${describePath(usual)}.`;
      subject.recorder.write("harness", { type: "other-path", detail, isReadiness: usual.isReadiness ?? false });
      request.path = usual.path;
    }
    requests.push({ ...request, workMs: tried.tookMs, index: requests.length, isUnframed: tried.isUnframed });
  }
  target.requests = requests;

  const signalling = stepsOf(trial.disruption).find((step) => step !== "power-cut");
  if (triesHolding && signalling) target.holding = await holdingFor(round, subject, signalling);

  const quick = requests.find(({ slow }) => !slow);
  const [{ url }, local] = [target, probes.members.find(({ node }) => node === undefined)];
  if (!url || !local || !quick) return undefined;
  const request = forUrl(url, quick);
  const refusal = explainRefusal(
    await local.channel.call("sendOnce", url, request, target.dialect),
    request,
    undefined,
    target.dialect,
  );
  return refusal && `Through --url, ${describeRequest(request)} ${refusal}`;
}
