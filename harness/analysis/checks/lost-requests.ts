import { counted } from "../../text/quantities.js";
import { failIf, type Checker } from "./checker.js";

export const lostRequests: Checker = ({ losses, trial: { maxErrors } }) =>
  failIf(
    losses.length > maxErrors && `The trial lost ${counted(losses.length, "request")}, and may lose ${maxErrors}.`,
  );
