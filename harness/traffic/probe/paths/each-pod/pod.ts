import type { Connection } from "../../../../model/trial.js";
import type { Holding, PodAddress, UserRequest } from "../../../messages.js";
import type { End, Recording } from "../../ledger.js";
import type { RequestClient, Request } from "../../protocols/client.js";

/** One pod that gets requests of its own, from when it is first seen. */
export interface TrackedPod extends PodAddress {
  /** When it was first seen to be stopping, by `performance.now()`. */
  stoppingAtMs?: number;
  /** It was there when the disruption began, so the disruption may stop it. */
  mayBeStopped: boolean;
  /** When this is replaced, the requests that were held by the earlier one end. */
  holding?: Holding;
  hasClosedListener(): boolean;
  /** Aborts when the traffic is to stop. */
  stopSending: AbortSignal;
  client: RequestClient;
  /** Records the start of a request to this pod. */
  begin(connection: Connection, request: UserRequest): { request: Request; end: End };
  record: Recording;
}
