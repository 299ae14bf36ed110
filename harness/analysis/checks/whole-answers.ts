import { counted } from "../../text/quantities.js";
import { unknownIf, type Checker } from "./checker.js";

export const wholeAnswers: Checker = ({ unclearAnswers }) =>
  unknownIf(
    unclearAnswers > 0 &&
      `${counted(unclearAnswers, "answer")} with no length ended as a pod exited, and the other answers do not show that this was the whole. ` +
        "Have the server send Content-Length or chunks, or pick a request whose answer has one size, with a --baseline that outlasts it.",
  );
