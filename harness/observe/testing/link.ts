import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";
import { KubeConfig } from "@kubernetes/client-node";
import { apiOf } from "../../kube/api.js";
import type { ControlPlane } from "../../testing/control-plane.js";

/** A client of the control plane, by way of a TCP relay that can fail as a network does. */
export async function linkTo(plane: ControlPlane, user: string, signal: AbortSignal) {
  const pairs = new Set<Socket[]>();
  let [isDown, isMute] = [false, false];
  const relay = createServer((near) => {
    if (isDown) return near.destroy();
    const far = connect(Number(new URL(plane.server).port), "127.0.0.1");
    const pair = [near, far];
    pairs.add(pair);
    for (const socket of pair) socket.on("error", () => pair.forEach((it) => it.destroy()));
    if (!isMute) near.pipe(far).pipe(near);
  }).listen(0, "127.0.0.1");
  await once(relay, "listening");
  const cut = () => [...pairs].flat().forEach((socket) => socket.destroy());
  signal.addEventListener("abort", () => (relay.close(), cut()));

  const server = `https://127.0.0.1:${(relay.address() as AddressInfo).port}`;
  const config = new KubeConfig();
  const account = { name: user, token: plane.tokens[user] };
  config.loadFromClusterAndUser({ name: "test", server, caFile: plane.cert, skipTLSVerify: false }, account);
  return {
    api: apiOf(config),
    /** The server refuses it with a 401 from the next request on. */
    spoilToken: () => void (account.token = "expired"),
    mendToken: () => void (account.token = plane.tokens[user]),
    down: () => ((isDown = true), cut()),
    up: () => void (isDown = isMute = false),
    /** Connections carry nothing more, and neither end is told. Only those made after `up` work. */
    mute: () => ((isMute = true), [...pairs].flat().forEach((socket) => socket.unpipe())),
  };
}
