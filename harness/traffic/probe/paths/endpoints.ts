import { isPlainHttp, LOSS } from "../../../model/protocols.js";
import { isPooled } from "../../../model/streams.js";
import type { Outcome, Send } from "../protocols/client.js";
import { throughNginx } from "../protocols/http1/client.js";
import { createPool } from "./pool.js";
import type { Sender, SenderOptions } from "./sender.js";

export const NO_ENDPOINT: Outcome = { kind: "broken", code: LOSS.noEndpoint };

/** Picks the ready endpoints in turn, as an ingress controller does. It sends through nginx, or by itself. */
export function endpointsSender({ stream, client, picker, nginx, ledger }: SenderOptions): Sender {
  const pool = isPooled(stream) ? createPool(client) : undefined;
  let turn = 0;
  function sendTo(target: string): Send {
    // With no address, nginx answers 503.
    if (isPlainHttp(stream)) return throughNginx(nginx, target);
    return target ? client.fresh(target) : () => Promise.resolve(NO_ENDPOINT);
  }
  return {
    next(nowMs) {
      const target = ledger.addresses[turn++ % ledger.addresses.length] ?? "";
      const way = pool && target ? pool.take(target, nowMs) : { send: sendTo(target) };
      return { work: picker.next(target, nowMs), target, ...way };
    },
    close: () => pool?.close(),
  };
}
