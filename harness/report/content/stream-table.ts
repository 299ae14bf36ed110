import { lossesOf } from "../../model/losses.js";
import type { StreamResult } from "../../model/result.js";
import { figure, tallied } from "../../text/quantities.js";
import { describeNotLost } from "./protocol-notes.js";
import type { Column } from "./table.js";

export const STREAM_COLUMNS: Column<StreamResult>[] = [
  { title: "Path", align: "left", text: (stream) => stream.via },
  { title: "Connection", align: "left", text: (stream) => stream.script ?? stream.connection },
  { title: "Engine", align: "left", text: (stream) => stream.protocol ?? stream.engine },
  { title: "Sent", align: "right", text: (stream) => figure(stream.sent) },
  { title: "OK", align: "right", text: (stream) => figure(stream.ok) },
  { title: "Lost", align: "right", text: (stream) => figure(lossesOf([stream]).lost) },
  { title: "Errors", align: "left", text: describeEnds },
];

function describeEnds(stream: StreamResult): string {
  const notLost = describeNotLost([stream]);
  return `${describeErrors(stream) || "none"}${notLost && `; not lost: ${notLost}`}`;
}

/** Such as `CLOSED ×2, ECONNRESET ×1`. Empty for a stream that lost nothing. */
export function describeErrors(stream: StreamResult): string {
  const errors = Object.entries(stream.errors).filter(([, count]) => count > 0);
  return tallied(errors.sort(([, a], [, b]) => b - a));
}
