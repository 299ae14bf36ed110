import type { Sender, SenderOptions } from "./sender.js";

/** Picks the ready endpoints in turn, as an ingress controller does, and has nginx send to each. */
export function endpointsSender({ client, picker, nginx, ledger }: SenderOptions): Sender {
  let turn = 0;
  return {
    next(nowMs) {
      // With no address, nginx answers 503.
      const target = ledger.addresses[turn++ % ledger.addresses.length] ?? "";
      return { work: picker.next(target, nowMs), target, send: client.throughNginx(nginx, target) };
    },
  };
}
