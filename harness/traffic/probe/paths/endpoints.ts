import { isPooled } from "../../../model/streams.js";
import { createPool } from "./pool.js";
import type { Sender, SenderOptions } from "./sender.js";

/** Picks the ready endpoints in turn, as an ingress controller does. It sends through nginx, or through its own pool. */
export function endpointsSender({ stream, client, picker, nginx, ledger }: SenderOptions): Sender {
  const pool = isPooled(stream) ? createPool(client) : undefined;
  let turn = 0;
  return {
    next(nowMs) {
      // With no address, nginx answers 503.
      const target = ledger.addresses[turn++ % ledger.addresses.length] ?? "";
      const way = pool && target ? pool.take(target, nowMs) : { send: client.throughNginx(nginx, target) };
      return { work: picker.next(target, nowMs), target, ...way };
    },
    close: () => pool?.close(),
  };
}
