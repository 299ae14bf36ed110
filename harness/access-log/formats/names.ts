/** Services and pods' addresses, which are the only text of a line that is kept. */
import { isIPv4, isIPv6 } from "node:net";
import { hostAndPort } from "../../text/address.js";

const MAX_LENGTH = 300;
const MAX_REMEMBERED = 20_000;

/** A slice of a string keeps the whole chunk that it was cut from alive. */
export const detached = (text: string): string => Buffer.from(text).toString();

function remembering(read: (text: string) => string): (text: string) => string {
  const known = new Map<string, string>();
  return (text) => {
    const found = known.get(text);
    if (found !== undefined) return found;
    if (text.length > MAX_LENGTH) return "";
    if (known.size >= MAX_REMEMBERED) known.clear();
    const copy = detached(text);
    const value = read(copy);
    known.set(copy, value);
    return value;
  };
}

const isHostName = (text: string): boolean => /^\w[\w.-]*$/.test(text) && /[a-z]/i.test(text);

/** It is empty if the text is no address and port. */
export const addressOf = remembering((text) => {
  const [, bracketed, bare, port] = /^(?:\[(.+)\]|(.+)):(\d{1,5})$/.exec(text) ?? [];
  const host = bracketed ?? bare ?? "";
  const isHost = isIPv6(host) || isIPv4(host) || isHostName(host);
  return isHost && Number(port) <= 65_535 ? hostAndPort(host, Number(port)) : "";
});

export const serviceOf = remembering((text) => (text !== "-" && /^[!-~]+$/.test(text) ? text : ""));

/** The client chooses the authority, so anything but a host's name is dropped. */
export const serviceOfAuthority = remembering((text) => {
  const host = text.replace(/:\d+$/, "").toLowerCase();
  return isHostName(host) || isIPv4(host) ? host : "";
});
