import { countBy, largest } from "../../basics/tally.js";
import { stopsNode } from "../../model/disruptions.js";
import { nameOfGateway, RESCUED, type GatewaySpec } from "../../model/gateway.js";
import { protocolOf } from "../../model/protocols.js";
import type { GatewayResult } from "../../model/result.js";
import { usesGateway } from "../../model/streams.js";
import type { Request } from "../../record/requests.js";
import type { Examined } from "../causes/excuses.js";
import { unloggedLagsMs } from "../causes/unlogged-lag.js";
import type { Pod } from "../facts/pods.js";

const worstOf = (lagsMs: number[]): number | null => (lagsMs.length > 0 ? Math.round(largest(lagsMs)) : null);

/** The lags rest on the requests that were sent, so each can be wrong by the time between two requests to one pod. */
function lagsOf(requests: Request[], facts: Examined): Pick<GatewayResult, "routeLagMs" | "registerLagMs"> {
  const used = new Map<Pod, { firstMs: number; lastMs: number; repeat: number }>();
  for (const request of requests) {
    const { startMs, repeat } = request;
    const pod = facts.pods.of(request);
    if (pod) used.set(pod, { firstMs: startMs, repeat, ...used.get(pod), lastMs: startMs });
  }
  const routeLags = [...used].flatMap(([{ stop }, { lastMs }]) =>
    stop?.withdrawnAtMs === undefined || stopsNode(stop.step) ? [] : lastMs - stop.withdrawnAtMs,
  );
  // A pod that got ready before the disruption may have been waiting for the traffic to begin.
  const registerLags = [...used].flatMap(([{ readyAtMs = -Infinity }, { firstMs, repeat }]) =>
    facts.repeats.some((it) => it.repeat === repeat && readyAtMs >= it.disruptedAtMs) ? firstMs - readyAtMs : [],
  );
  const withdrawals = facts.terminations.flatMap(({ withdrawnAtMs }) => withdrawnAtMs ?? []);
  const unlogged = unloggedLagsMs(facts.losses, facts.trial, withdrawals);
  return { routeLagMs: worstOf([...routeLags, ...unlogged]), registerLagMs: worstOf(registerLags) };
}

export function gatewayResultOf(gateway: GatewaySpec, facts: Examined): GatewayResult {
  const { app, traffic } = facts.trial;
  const isOwn = traffic.streams.map(usesGateway);
  const requests = facts.requests.filter(({ stream }) => isOwn[stream]);
  const hasLog = !gateway.controller;
  const withStatus = requests.filter(
    ({ stream, error }) => error && protocolOf(traffic.streams[stream]).isStatus(error),
  );
  // A sample app marks its own answers.
  const errorsOf = (fromApp: boolean): Record<string, number> | null =>
    hasLog || app !== "user"
      ? countBy(withStatus, (it) => (it.answeredByPod === fromApp ? it.error : undefined))
      : null;
  return {
    name: nameOfGateway(gateway),
    route: gateway.route,
    traefik: gateway.traefik ?? {},
    ...lagsOf(requests, facts),
    ownErrors: errorsOf(false),
    appErrors: errorsOf(true),
    rescued: hasLog ? requests.filter(({ error }) => error === RESCUED).length : null,
  };
}
