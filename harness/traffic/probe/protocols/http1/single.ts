import { Client } from "undici";
import type { ProbeEntry } from "../../../../record/entries.js";
import type { SingleRequest } from "../../../messages.js";
import { errorOf } from "../client.js";
import { send } from "./send.js";

// This is longer than any claim, so that it is the pod that closes the connection.
const IDLE_MS = 600_000;

/** Sends one of a claim's requests to a pod of the sample app. */
export function sendSingle({ id, target, workMs, keepOpen }: SingleRequest, record: (entry: ProbeEntry) => void): void {
  const client = new Client(`http://${target}`, { keepAliveTimeout: IDLE_MS, keepAliveMaxTimeout: IDLE_MS });
  if (keepOpen) client.once("disconnect", () => record({ type: "closed", id }));
  record({ type: "start", id, stream: -1, phase: "disruption", lateMs: 0, workMs, target });
  void send(client, { id, workMs, body: Buffer.from("{}") }, { close: !keepOpen }).then((outcome) =>
    record({ type: "end", id, error: errorOf(outcome), pod: outcome.pod }),
  );
}
