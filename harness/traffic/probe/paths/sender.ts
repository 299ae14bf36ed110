import type { Stream } from "../../../model/trial.js";
import type { FlowSpec } from "../../messages.js";
import type { Client, Send, Work } from "../protocols/client.js";
import type { WorkPicker } from "../request-mix.js";

export interface NextRequest {
  work: Work;
  send: Send;
  /** The pod's address, where the probe picks the pod. */
  target?: string;
  /** The number of the kept-alive connection that it takes. */
  link?: number;
}

/** Decides where each request of one stream goes. Only a sender of kept-alive connections has the optional parts. */
export interface Sender {
  next(nowMs: number): NextRequest;
  /** An extra warm-up request on a new connection, while some pod lacks its share of connections. */
  spread?(nowMs: number): NextRequest | undefined;
  isSpread?(): boolean;
  stopSpreading?(): void;
  close?(): void;
}

export interface SenderOptions {
  spec: FlowSpec;
  stream: Stream;
  client: Client;
  picker: WorkPicker;
  /** How many pods the sender can tell apart. */
  pods: number;
  /** The `address:port` of the probe's nginx. */
  nginx: string;
  ledger: { addresses: string[] };
}
