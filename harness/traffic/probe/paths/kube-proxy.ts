import { PATHS } from "../../../model/paths.js";
import { connectionsPerPod, upstreamNames } from "../../connections.js";
import { SOME_POD, type Link } from "../protocols/client.js";
import { throughNginx } from "../protocols/http1/client.js";
import { keptAliveSender } from "./kept-alive.js";
import type { Sender, SenderOptions } from "./sender.js";

/** Sends to the Service's address, directly or through nginx. kube-proxy picks a pod for each connection. */
export function kubeProxySender({ spec, stream, client, picker, pods, nginx }: SenderOptions): Sender {
  const usesNginx = PATHS[stream.via].proxy === "nginx";
  if (stream.connection === "fresh") {
    const send = usesNginx ? throughNginx(nginx, spec.service) : client.fresh(spec.service);
    return { next: (nowMs) => ({ work: picker.next(SOME_POD, nowMs), send }) };
  }

  const unused = upstreamNames(spec);
  function open(): Link {
    if (!usesNginx) return client.keptAlive(spec.service);
    const name = unused.shift();
    return { send: throughNginx(nginx, name ?? spec.service), close: () => void (name && unused.push(name)) };
  }
  const perPod = (connectionsPerPod(spec) * spec.replicas) / pods;
  return keptAliveSender(open, picker, { perPod, replicas: pods, rate: spec.rate });
}
