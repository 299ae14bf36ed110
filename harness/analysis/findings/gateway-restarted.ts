import { largest } from "../../basics/tally.js";
import { inManifest } from "../../model/fixes/fix.js";
import { TRAEFIK_SETTINGS, type TraefikSettings } from "../../model/gateway.js";
import { lostTo } from "./lost.js";

// Routes to the old pod go first. Each kept-alive connection is then ended with an answer, or closed as idle.
const ACCEPT_SECONDS = 10;
const KEEP_ALIVE_SECONDS = 3;
const USUAL_DRAIN_SECONDS = 10;
const MARGIN_SECONDS = 5;

export const gatewayRestarted = lostTo("gateway-restarted", ({ failures, requests }, { trial }) => {
  const present = trial.traffic.gateway?.traefik ?? {};
  const workSeconds = largest(failures.map(({ request }) => request.workMs)) / 1000;
  const drainSeconds = Math.max(present.graceTimeOut ?? USUAL_DRAIN_SECONDS, Math.ceil(workSeconds) + MARGIN_SECONDS);
  const acceptSeconds = Math.max(ACCEPT_SECONDS, (present.requestAcceptGraceTimeout ?? 0) + MARGIN_SECONDS);
  const line = (name: keyof TraefikSettings, seconds: number): string =>
    `--${TRAEFIK_SETTINGS[name][0]}.${name}=${seconds}s`;
  const flags = [
    line("requestAcceptGraceTimeout", acceptSeconds),
    line("keepAliveMaxTime", KEEP_ALIVE_SECONDS),
    line("graceTimeOut", drainSeconds),
  ];
  const unrouted = failures.some(({ symptom }) => symptom === "no-route");
  return {
    message: `${requests} failed while the gateway's own pods were replaced${unrouted ? ", in part because a new one had no routes yet" : ""}.`,
    fix: {
      advice:
        "Let Traefik listen until its routes have gone, end its kept-alive connections, and finish the longest request",
      changes: [
        { where: "in Traefik's arguments", code: flags.join("\n") },
        inManifest(
          "in its pod's spec",
          `terminationGracePeriodSeconds: ${acceptSeconds + drainSeconds + MARGIN_SECONDS}`,
        ),
      ],
    },
  };
});
