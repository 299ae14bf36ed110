/** Reads what flags and a scenario's `traffic` say of the protocol, with the files that they name. */
import { X509Certificate } from "node:crypto";
import type { z } from "zod";
import { LIMITS } from "../../input/limits.js";
import type { Problems } from "../../input/problems.js";
import { besideFile, readBytes, readText } from "../../input/read-text.js";
import { within } from "../../model/place.js";
import { HEALTH_CHECK, type ProtocolChoice } from "../../model/protocols.js";
import { flagOf } from "../../options/option.js";
import type { GrpcCall } from "../../scenario/grpc/call.js";
import type { Scenario } from "../../scenario/scenario.js";
import { PROTOCOL_FIELDS, type ProtocolBlock, type ProtocolKey } from "../../scenario/schema/protocol.js";

export const PROTOCOL_KEYS = Object.keys(PROTOCOL_FIELDS) as ProtocolKey[];

export interface ProtocolOptions {
  /** As it was given. */
  block: ProtocolBlock;
  /** The one that was named, or that another option implies. Left out, the port decides. */
  protocol: ProtocolChoice | undefined;
  /** The text of `message`, and of `ca`. */
  message: string | undefined;
  ca: string | undefined;
  /** Set if a descriptor set was given, or the method needs none. */
  call: GrpcCall | undefined;
  /** Reports a problem against the flag or the line that set the key. */
  blame(this: void, key: ProtocolKey, message: string): undefined;
}

/** With a client and no request of drainlab's own, the port may speak anything, and gets nothing from the probe. */
function impliedBy(block: ProtocolBlock, hasRequests: boolean): ProtocolChoice | undefined {
  if (block.grpcMethod ?? block.descriptorSet) return "grpc";
  if (block.lastEvent ?? block.resumes) return "sse";
  return (block.clientCommand ?? block.clientImage) && !hasRequests ? "none" : undefined;
}

/** A flag wins over the scenario. */
export async function readProtocolOptions(
  flags: Partial<Record<ProtocolKey, unknown>>,
  { scenario, hasRequests }: { scenario?: Scenario; hasRequests: boolean },
  problems: Problems,
): Promise<ProtocolOptions> {
  const isWritten = (key: ProtocolKey): boolean =>
    flags[key] === undefined && scenario?.spec.traffic?.[key] !== undefined;
  const values = PROTOCOL_KEYS.map((key) => [
    key,
    isWritten(key)
      ? scenario?.spec.traffic?.[key]
      : problems.parse(flagOf(key), PROTOCOL_FIELDS[key] as z.ZodType, flags[key]),
  ]);
  const block = Object.fromEntries(
    values.filter(([, value]) => value !== undefined && value !== false),
  ) as ProtocolBlock;

  function blame(key: ProtocolKey, message: string): undefined {
    if (scenario && isWritten(key)) problems.at(within(scenario.place, "traffic", key), message);
    else problems.about(flagOf(key), message);
  }
  const pathOf = (key: ProtocolKey, file: string): string =>
    scenario && isWritten(key) ? besideFile(scenario.file, file) : file;

  async function textIn(key: ProtocolKey, file: string): Promise<string | undefined> {
    const read = await readText(pathOf(key, file), LIMITS.bodyBytes);
    return "text" in read ? read.text : blame(key, `cannot read ${file}: ${read.failure}`);
  }

  const message = block.message?.startsWith("@") ? await textIn("message", block.message.slice(1)) : block.message;
  const ca = block.ca === undefined ? undefined : await textIn("ca", block.ca);
  if (ca !== undefined && !isCertificate(ca))
    blame("ca", `${block.ca} holds no certificate in PEM form, which begins -----BEGIN CERTIFICATE-----`);
  if (block.ca && block.insecure) blame("insecure", "cannot be used with ca");

  async function readCall(): Promise<GrpcCall | undefined> {
    const { grpcMethod, descriptorSet } = block;
    const grpc = await import("../../scenario/grpc/call.js");
    let files = grpc.isOfHealth(grpcMethod ?? HEALTH_CHECK) ? grpc.HEALTH_FILES : undefined;
    if (descriptorSet !== undefined) {
      const read = await readBytes(pathOf("descriptorSet", descriptorSet), LIMITS.descriptorSetBytes);
      if ("failure" in read) return blame("descriptorSet", `cannot read ${descriptorSet}: ${read.failure}`);
      const given = grpc.parseDescriptorSet(read.bytes);
      const how = "make one from your .proto files with protoc -o FILE --include_imports, or buf build -o FILE";
      if (!given) return blame("descriptorSet", `${descriptorSet} is no descriptor set; ${how}`);
      if (!grpcMethod) return blame("descriptorSet", "is for a method of your own; name that with --grpc-method");
      files ??= given;
    }
    const call = files && grpc.encodeCall(files, grpcMethod ?? HEALTH_CHECK, message);
    if (!call || !("refusal" in call)) return call;
    return blame(
      ({ types: "descriptorSet", method: "grpcMethod", message: "message" } as const)[call.of],
      call.refusal,
    );
  }

  const protocol = block.protocol ?? impliedBy(block, hasRequests);
  return { block, protocol, message, ca, call: protocol === "grpc" ? await readCall() : undefined, blame };
}

function isCertificate(pem: string): boolean {
  try {
    return Boolean(new X509Certificate(pem));
  } catch {
    return false;
  }
}
