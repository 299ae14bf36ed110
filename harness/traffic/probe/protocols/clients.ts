import { protocolNameOf, type ProtocolName } from "../../../model/protocols.js";
import type { Client } from "./client.js";
import { http1 } from "./http1/client.js";

const CLIENTS: Record<ProtocolName, Client> = { http1 };

export const clientOf = (stream: { protocol?: ProtocolName } | undefined): Client => CLIENTS[protocolNameOf(stream)];
