/** Encodes the message of a gRPC call that planning could not, with the types that the server's reflection gives. */
import { BinaryReader, BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import type { FileDescriptorProto } from "@bufbuild/protobuf/wkt";
import {
  encodeCall,
  HEALTH_FILES,
  isOfHealth,
  missingImportsOf,
  parseFile,
  type GrpcCall,
} from "../../scenario/grpc/call.js";
import type { RequestSpec } from "../../scenario/requests.js";
import { show, suggest } from "../../text/wording.js";
import { ProbeLost } from "../../traffic/control/channel.js";
import type { SingleResult } from "../../traffic/messages.js";

/** The numbers of the fields in reflection's request and answer. */
const ASK = { byName: 3, bySymbol: 4, services: 7 };
const ANSWER = { files: 4, services: 6 };
const MOST_FILES = 500;
const OR_SET = "Give its types with --descriptor-set.";

/** The values of a field that holds text, bytes or messages. */
function valuesAt(message: Uint8Array, field: number): Uint8Array[] {
  const [reader, values] = [new BinaryReader(message), [] as Uint8Array[]];
  while (reader.pos < reader.len) {
    const [number, type] = reader.tag();
    if (number === field && type === WireType.LengthDelimited) values.push(reader.bytes());
    else reader.skip(type);
  }
  return values;
}

type Found = GrpcCall | { refusal: string } | { failed: SingleResult };

/** `failed` is a request that the server did not answer as a gRPC server does. A `refusal` follows the method's name. */
export async function findCall(
  request: RequestSpec,
  send: (request: RequestSpec) => Promise<SingleResult>,
): Promise<Found> {
  const method = request.path.slice(1);
  const [service = ""] = method.split("/");
  let version = "v1";

  function ask(field: number, value: string): Promise<SingleResult> {
    const message = Buffer.from(new BinaryWriter().tag(field, WireType.LengthDelimited).string(value).finish());
    const path = `/grpc.reflection.${version}.ServerReflection/ServerReflectionInfo`;
    return send({ ...request, path, ok: undefined, message: message.toString("base64") });
  }
  const itemsIn = ({ reply = "" }: SingleResult, field: number): Uint8Array[] =>
    valuesAt(Buffer.from(reply, "base64"), field).flatMap((it) => valuesAt(it, 1));

  function encode(files: FileDescriptorProto[]): Found {
    const call = encodeCall(files, method, request.body);
    return "refusal" in call
      ? { refusal: `cannot be called: ${call.refusal}${call.of === "types" ? `. ${OR_SET}` : ""}` }
      : call;
  }
  if (isOfHealth(method)) return encode(HEALTH_FILES);

  let answer = await ask(ASK.bySymbol, service);
  if (answer.error === "UNIMPLEMENTED") {
    version = "v1alpha";
    answer = await ask(ASK.bySymbol, service);
  }
  if (answer.error === "UNIMPLEMENTED")
    return { refusal: `cannot be called, since the server has no reflection. ${OR_SET}` };
  if (answer.error !== undefined && answer.error !== "NOT_FOUND") return { failed: answer };
  try {
    const files = itemsIn(answer, ANSWER.files).map(parseFile);
    if (files.length === 0) {
      const listed = itemsIn(await ask(ASK.services, "*"), ANSWER.services);
      const names = listed.flatMap((it) => valuesAt(it, 1)).map((it) => new TextDecoder().decode(it));
      return { refusal: `cannot be called: the server has no service ${show(service)}${suggest(service, names)}` };
    }
    // Most servers send a file with all of its imports, but they need not.
    for (const asked = new Set<string>(); asked.size < MOST_FILES;) {
      const name = missingImportsOf(files).find((it) => !asked.has(it));
      if (name === undefined) break;
      asked.add(name);
      files.push(...itemsIn(await ask(ASK.byName, name), ANSWER.files).map(parseFile));
    }
    return encode(files);
  } catch (error) {
    if (error instanceof ProbeLost) throw error;
    return { refusal: `cannot be called, since the server's reflection cannot be read. ${OR_SET}` };
  }
}
