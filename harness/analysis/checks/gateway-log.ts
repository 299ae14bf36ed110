import { protocolOf } from "../../model/protocols.js";
import { hasGatewayLog } from "../../model/streams.js";
import { counted } from "../../text/quantities.js";
import { RUN_AGAIN } from "../digest/digest.js";
import { unknownIf, type Checker } from "./checker.js";

/** An answer through the gateway counts only if the record shows that the app gave it, and at the first attempt. */
export const gatewayLog: Checker = ({ trial, requests }) => {
  const isLogged = trial.traffic.streams.map(hasGatewayLog);
  if (!isLogged.includes(true)) return undefined;
  // Go sends an HTTP/2 request again only if the pod has refused it, which loses nothing.
  const needsAttempt = protocolOf(trial.traffic.streams[0]).wire === "http1";
  const unseen = requests.filter(
    ({ stream, error, gatewayPod, connected }) =>
      isLogged[stream] && !error && !(gatewayPod && (connected || !needsAttempt)),
  );
  return unknownIf(
    unseen.length > 0 &&
      `The record has a gap: the gateway's logs lack ${counted(unseen.length, "request")}, which it may have sent twice. ${RUN_AGAIN}`,
  );
};
