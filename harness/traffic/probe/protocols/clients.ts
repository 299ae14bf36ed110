import { isLasting, type Dialect, type ProbeProtocol } from "../../../model/protocols.js";
import type { Client, Opener, RequestClient } from "./client.js";
import { grpcClient, grpcOpener } from "./grpc/calls.js";
import { http1Client } from "./http1/client.js";
import { http2Client, plainHttp } from "./http2/client.js";
import { visitorOf } from "./lasting.js";
import { sseOpener } from "./sse/open.js";
import { websocketOpener } from "./websocket/open.js";

/** A protocol has requests that end by themselves, streams that last, or both. */
const CLIENTS: Record<ProbeProtocol, { requests?(it: Dialect): RequestClient; streams?(it: Dialect): Opener }> = {
  http1: { requests: http1Client },
  h2c: { requests: (dialect) => http2Client(dialect, plainHttp) },
  grpc: { requests: grpcClient, streams: grpcOpener },
  websocket: { streams: websocketOpener },
  sse: { streams: sseOpener },
};

/** For a dialect that is lasting. */
export const streamOpenerOf = (dialect: Dialect = {}): Opener =>
  CLIENTS[dialect.protocol ?? "http1"].streams?.(dialect) as Opener;

/** For any other. */
export const requestClientOf = (dialect: Dialect = {}): RequestClient =>
  CLIENTS[dialect.protocol ?? "http1"].requests?.(dialect) as RequestClient;

export const clientOf = (dialect: Dialect | undefined): Client =>
  isLasting(dialect) ? visitorOf(streamOpenerOf(dialect)) : requestClientOf(dialect);
