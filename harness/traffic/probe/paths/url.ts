import { forUrl } from "../../messages.js";
import { SOME_POD, type Send } from "../protocols/client.js";
import type { Sender, SenderOptions } from "./sender.js";

/** Sends to the user's `--url` on fresh connections. Whatever stands behind it picks the pod. */
export function urlSender({ spec: { url = "" }, client, picker }: SenderOptions): Sender {
  const sendFresh = client.fresh(url);
  const send: Send = (request) => sendFresh({ ...request, user: request.user && forUrl(url, request.user) });
  return { next: (nowMs) => ({ work: picker.next(SOME_POD, nowMs), send }) };
}
