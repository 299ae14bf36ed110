import { ROUTE_NAMES, TRAEFIK_SETTINGS, type TraefikSettings } from "../../model/gateway.js";
import type { GatewayResult, TrialResult } from "../../model/result.js";
import { counted, duration, tallied } from "../../text/quantities.js";

function describeSettings(settings: TraefikSettings): string {
  const parts = Object.entries(TRAEFIK_SETTINGS).flatMap(([name, [, type]]) => {
    const value = settings[name as keyof TraefikSettings];
    return value === undefined ? [] : `${name}=${value}${type === "seconds" ? "s" : ""}`;
  });
  return parts.length > 0 ? `, with ${parts.join(", ")}` : "";
}

/** What the trial went through, and how late that followed the endpoints. */
export function describeGateway({ name, route, traefik, routeLagMs, registerLagMs }: GatewayResult): string {
  const lags = [
    ...(routeLagMs === null ? [] : [`Its route lag was up to ${duration(routeLagMs)}.`]),
    ...(registerLagMs === null ? [] : [`Its register lag was up to ${duration(registerLagMs)}.`]),
  ];
  return [`Gateway: ${name}, by ${ROUTE_NAMES[route]}${describeSettings(traefik)}.`, ...lags].join(" ");
}

export function gatewayNotes({ gateway }: TrialResult): string[] {
  if (!gateway) return [];
  const [own, ofApp] = [gateway.ownErrors, gateway.appErrors].map((errors) => tallied(Object.entries(errors ?? {})));
  const statuses = `Error statuses through the gateway: its own ${own || "none"}; the app's ${ofApp || "none"}.`;
  const rescued = `Rescued: the gateway sent ${counted(gateway.rescued ?? 0, "request")} again after a first attempt had failed. They count as lost, since a POST would have failed.`;
  return [describeGateway(gateway), ...(own || ofApp ? [statuses] : []), ...(gateway.rescued ? [rescued] : [])];
}
