import { sleep } from "../../../../wait.js";
import type { HoldMethod, UserRequest } from "../../../messages.js";
import { workOf } from "../../holds.js";
import { freshLink } from "../links.js";
import { connectTo, hold } from "./wire.js";

// Well within the second that a readiness probe waits, which a server with one worker keeps waiting meanwhile.
const HOLD_MS = 300;
const ACCEPT_MS = 50;

/** Holds a request at a pod that nothing disturbs. A held body comes first, since only a cut body is a lost request. */
export async function tryHolding(origin: string, user: UserRequest): Promise<HoldMethod> {
  const request = { id: "check", ...workOf(user) };
  const hasEndedWithin = (answer: Promise<unknown>, ms: number): Promise<boolean> =>
    Promise.race([answer.then(() => true), sleep(ms).then(() => false)]);

  for (const kind of ["body", "head"] as const) {
    const socket = await connectTo(origin);
    if (!socket) continue;
    const held = hold(socket, kind, request);
    await sleep(ACCEPT_MS);
    const other = freshLink(origin).send(request);
    const waitMs = HOLD_MS + 2 * user.workMs;
    const [wasEarly, servedOther] = await Promise.all([held.answer, other].map((it) => hasEndedWithin(it, waitMs)));
    held.complete();
    const [{ error }] = await Promise.all([held.answer, other]);
    if (!wasEarly && error === undefined) return { kind, isSerial: !servedOther };
  }
  return { kind: undefined, isSerial: false };
}
