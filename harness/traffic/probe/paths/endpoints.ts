import type { Sender, SenderOptions } from "./sender.js";

/** Picks the ready endpoints in turn, as an ingress controller does, and has nginx send to each. */
export function endpointsSender({ client, picker, nginx, readyAddresses }: SenderOptions): Sender {
  let turn = 0;
  return {
    next(nowMs) {
      const addresses = readyAddresses();
      // With no address, nginx answers 503.
      const target = addresses[turn++ % addresses.length] ?? "";
      return { work: picker.next(target, nowMs), target, send: client.throughNginx(nginx, target) };
    },
  };
}
