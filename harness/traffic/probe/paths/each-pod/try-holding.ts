import { sleep } from "../../../../basics/wait.js";
import type { HoldMethod, UserRequest } from "../../../messages.js";
import { connectTo } from "../../connect.js";
import type { RequestClient } from "../../protocols/client.js";
import { workOf } from "../../request-mix.js";

// A server with one worker keeps its readiness probe waiting meanwhile, so this is well within that probe's 1 s.
const HOLD_MS = 300;
const ACCEPT_MS = 50;

/** Finds out how a healthy pod lets a request be held. The body is tried first: only a cut body is a lost request. */
export async function tryHolding(client: RequestClient, origin: string, user: UserRequest): Promise<HoldMethod> {
  const { hostname, port } = new URL(`tcp://${origin}`);
  const request = { id: "check", ...workOf(user) };
  const endsSoon = (outcome: Promise<unknown>): Promise<boolean> =>
    Promise.race([outcome.then(() => true), sleep(HOLD_MS + 2 * user.workMs).then(() => false)]);

  for (const kind of ["body", "head"] as const) {
    const socket = await connectTo(hostname.replace(/^\[|\]$/g, ""), Number(port));
    if (typeof socket === "string") continue;
    const held = client.hold(socket, kind, request);
    await sleep(ACCEPT_MS);
    const other = client.fresh(origin)(request);
    const [wasEarly, servedOther] = await Promise.all([held.outcome, other].map(endsSoon));
    held.complete();
    const [outcome] = await Promise.all([held.outcome, other]);
    if (!wasEarly && outcome.kind === "ok") return { kind, isSerial: !servedOther };
  }
  return { kind: undefined, isSerial: false };
}
