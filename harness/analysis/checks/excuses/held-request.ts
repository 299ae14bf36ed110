import { counted } from "../../../text/quantities.js";
import { unknownIf, type Checker } from "../checker.js";

export const heldRequest: Checker = ({ excused: { queued } }) =>
  unknownIf(
    queued.size > 0 &&
      `${counted(queued.size, "request")} reached a stopping pod while drainlab's held request took up its only worker, ` +
        "and so got no answer. Lengthen the hook by 2 s, or give the server a second worker.",
  );
