/** The steps that a trial with a gateway adds. */
import { sleep, waitFor } from "../../basics/wait.js";
import { createStuckCheck } from "../../cluster/pods/unready.js";
import { nameOfGateway, type GatewaySpec } from "../../model/gateway.js";
import { SAMPLE_METHODS } from "../../model/protocols.js";
import { DEFAULT_REQUEST, describeRequest, type RequestSpec } from "../../scenario/requests.js";
import type { SingleResult } from "../../traffic/messages.js";
import type { RunningRound } from "../round/running-round.js";
import type { TrialSubject } from "../round/subject.js";
import { flowIs } from "./phases.js";

const TRY_EVERY_MS = 500;
// A request to a pod that has gone is overdue by then.
const OVERDUE_MS = 2000;
export const CATCH_UP_SECONDS = 60;

/** What controllers answer for a host that they have no route for. Some close the connection instead. */
const NO_ROUTE = ["403", "404", "421", "503", "CLOSED", "ECONNRESET"];

function describeAnswer({ error = "an answer", connected }: SingleResult): string {
  if (!connected) return `got no connection (${error}), so check the address and any network policy`;
  if (/^3\d\d$/.test(error)) return `got a redirect (${error}), and drainlab sends a gateway only plain HTTP`;
  return `got ${error}`;
}

/** Returns once a request has reached the app through the gateway. If none does, it returns the reason. */
export async function reachGateway(
  { cluster, probes, signal }: RunningRound,
  subject: TrialSubject,
): Promise<string | undefined> {
  const { gateway, target, trial } = subject;
  if (!gateway) return undefined;
  const { host } = gateway;
  const name = nameOfGateway(trial.traffic.gateway as GatewaySpec);
  const { dialect } = target;
  const ofSample = {
    ...DEFAULT_REQUEST,
    path: dialect?.protocol === "grpc" ? `/${dialect.grpcMethod ?? SAMPLE_METHODS[0]}` : "/",
  };
  const request: RequestSpec = target.requests?.find(({ slow }) => !slow) ?? ofSample;
  const isStuck = createStuckCheck(cluster, { isPatient: false });
  let [last, refusal]: (string | undefined)[] = [];

  async function isDecided(): Promise<boolean> {
    const address = await gateway?.findAddress();
    if (address === undefined) return isStuck([...(gateway?.own?.pods.values() ?? [])], false);
    // Until the route is in use, whatever serves unknown hosts would get the user's request, with its body and headers.
    const { path } = request;
    const ok = dialect?.protocol === "grpc" ? undefined : request.ok;
    const bare = { ...DEFAULT_REQUEST, path: path.replace(/\?.*/s, ""), ok, headers: { host: `unrouted-${host}` } };
    const unrouted = await probes.callOne("sendOnce", address, bare);
    if (!NO_ROUTE.includes(unrouted.error ?? "")) {
      last = `A request to ${address} for a host with no route ${describeAnswer(unrouted)}.`;
      if (unrouted.connected && /^([234]\d\d)?$/.test(unrouted.error ?? ""))
        refusal = `${last} So ${name} answers for any host, and drainlab could not tell that from the app's answers.`;
      return refusal !== undefined;
    }
    const tried = await probes.callOne(
      "sendOnce",
      address,
      { ...request, headers: { ...request.headers, host } },
      dialect,
    );
    const hint = gateway?.own || tried.error !== "400" ? "" : ` The app has to accept the host ${host}.`;
    last = `${describeRequest(request)} to ${address} ${describeAnswer(tried)}.${hint}`;
    if (tried.error === undefined) target.gateway = { address, host };
    return tried.error === undefined;
  }

  await waitFor(isDecided, { timeoutMs: trial.readyTimeoutSeconds * 1000, intervalMs: TRY_EVERY_MS, signal });
  if (target.gateway) return undefined;
  const lead = `No request reached the app through ${name} within --ready-timeout.`;
  return refusal ?? [lead, last, await gateway.explain()].filter(Boolean).join(" ");
}

/** Nothing tells when a gateway has followed the endpoints, so traffic goes on for as long as it still fails. */
export async function untilGatewayCaughtUp(round: RunningRound, subject: TrialSubject): Promise<void> {
  if (!subject.gateway) return;
  const { signal } = round;
  await sleep(OVERDUE_MS, signal);
  await waitFor(() => flowIs(round, subject, ({ clean }) => clean), { timeoutMs: CATCH_UP_SECONDS * 1000, signal });
}
