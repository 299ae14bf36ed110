/** The keys of `traffic` that say what the streams speak. Each is also a flag. */
import { parse } from "shell-quote";
import { z } from "zod";
import { choice, expecting, list, scalar, seconds } from "../../input/fields.js";
import { LIMITS } from "../../input/limits.js";
import { PROTOCOL_CHOICES, SAMPLE_METHODS } from "../../model/protocols.js";

const COMMAND = 'a command such as "python -u client.py", or a list of its words';

const text = (expected: string): z.ZodType<string, string | number> =>
  scalar(expected, (input, refuse) => (String(input).trim() === "" ? refuse() : String(input)));

const flag = z.boolean(expecting("true or false"));

/** grpcurl also takes a dot before the method, and a path has a slash in front. */
const grpcMethod = scalar("a method such as shop.v1.Orders/Get", (input, refuse) => {
  const [, service, method] = /^\/?((?:\w+\.)*\w+)[/.](\w+)$/.exec(String(input).trim()) ?? [];
  return method ? `${service}/${method}` : refuse();
});

const word = z.union([z.string(), z.number(), z.boolean()]).transform(String);

const command = z.union([z.string(), list(word, COMMAND)], expecting(COMMAND)).transform((given, context) => {
  const parsed = Array.isArray(given) ? given : parse(given, (name) => `$${name}`);
  const words = parsed.map((it) => (typeof it === "object" && "pattern" in it ? it.pattern : it));
  if (words.length > 0 && words.every((it) => typeof it === "string")) return words;
  // The command is not quoted, since it can hold a secret.
  context.addIssue({
    code: "custom",
    message: "expected one command, since no shell runs it; put any more in sh -c '…'",
  });
  return z.NEVER;
});

export const PROTOCOL_FIELDS = {
  protocol: choice(PROTOCOL_CHOICES).describe(
    "What the streams speak. none sends nothing. Default what the port is marked as, or else http1.",
  ),
  grpcMethod: grpcMethod.describe(
    `The unary or server-streaming method to call. Default the health check. The sample app has ${SAMPLE_METHODS.join(" and ")}.`,
  ),
  message: z
    .string(expecting("text; put quotes around it"))
    .describe("The JSON message of a gRPC call, or what a WebSocket sends in place of pings. @FILE reads it."),
  descriptorSet: text("a file name").describe("The gRPC method's types. Default by reflection."),
  lastEvent: text("an event's name or data").describe(
    "The name or the data of the event with which each SSE stream must end.",
  ),
  resumes: flag.describe("An SSE stream must go on after Last-Event-ID, with no id missing."),
  silence: seconds(LIMITS.silenceSeconds, "fractional").describe(
    "How long a stream or your client may be silent. Default 10s, and no limit for SSE and gRPC.",
  ),
  tls: flag.describe("Speak TLS to the pods, whose certificate is from a public authority."),
  ca: text("a file name").describe("Speak TLS to the pods, and trust the authority in this PEM file."),
  insecure: flag.describe("Speak TLS to the pods, and accept any certificate."),
  clientCommand: command.describe("Runs beside the copy, and prints a JSON line for each attempt or job."),
  clientImage: text("an image").describe("The client's image. Default that of the workload."),
  clientTimeout: seconds(LIMITS.clientTimeoutSeconds, "whole").describe(
    "How long the client may take after SIGTERM. Default 120s.",
  ),
  allowRestarts: flag.describe("A job that was begun twice and finished once is no loss."),
};

export type ProtocolKey = keyof typeof PROTOCOL_FIELDS;
export type ProtocolBlock = { [Key in ProtocolKey]?: z.output<(typeof PROTOCOL_FIELDS)[Key]> };

export const isSwitch = (key: unknown): boolean =>
  ["resumes", "tls", "insecure", "allowRestarts"].includes(String(key));
