import { duration } from "../text/quantities.js";
import { LAGGED_PATHS } from "./streams.js";
import type { Lag } from "./trial.js";

export function describeLag({ routeSeconds, registerSeconds }: Lag): string {
  const delays = [
    ...(routeSeconds > 0 ? [`learned of endpoint changes ${duration(routeSeconds * 1000)} late`] : []),
    ...(registerSeconds > 0 ? [`waited ${duration(registerSeconds * 1000)} before it used a new pod`] : []),
  ];
  return `the ${LAGGED_PATHS} path ${delays.join(", and then ")}`;
}
