/** Turns a gRPC method's name and a JSON message into the bytes of a call, by the descriptors of its types. */
import {
  create,
  createFileRegistry,
  fromBinary,
  fromJsonString,
  toBinary,
  type FileRegistry,
} from "@bufbuild/protobuf";
import {
  FieldDescriptorProto_Type,
  FileDescriptorProtoSchema,
  FileDescriptorSetSchema,
  type FileDescriptorProto,
} from "@bufbuild/protobuf/wkt";
import { messageOf } from "../../basics/errors.js";
import { show, suggest } from "../../text/wording.js";
import { qualifyTypes } from "./qualify.js";

export interface GrpcCall {
  /** In base64. */
  message: string;
  isStreaming: boolean;
}

/** `of` says whether the types, the method or the message is at fault. */
export type Refusal = { of: "types" | "method" | "message"; refusal: string };

const HEALTH = "grpc.health.v1";
const ofHealth = { inputType: `.${HEALTH}.Request`, outputType: `.${HEALTH}.Request` };

/** The health service needs no types from the user. No answer is decoded, so only its request is described. */
export const HEALTH_FILES = [
  create(FileDescriptorProtoSchema, {
    name: "health.proto",
    package: HEALTH,
    syntax: "proto3",
    messageType: [
      {
        name: "Request",
        field: [{ name: "service", jsonName: "service", number: 1, type: FieldDescriptorProto_Type.STRING }],
      },
    ],
    service: [
      {
        name: "Health",
        method: [
          { name: "Check", ...ofHealth },
          { name: "Watch", ...ofHealth, serverStreaming: true },
        ],
      },
    ],
  }),
];

export const isOfHealth = (method: string): boolean => method.startsWith(`${HEALTH}.Health/`);

export const parseFile = (bytes: Uint8Array): FileDescriptorProto => fromBinary(FileDescriptorProtoSchema, bytes);

/** Undefined if the bytes are no descriptor set. */
export function parseDescriptorSet(bytes: Uint8Array): FileDescriptorProto[] | undefined {
  try {
    const { file } = fromBinary(FileDescriptorSetSchema, bytes);
    return file.length > 0 && file.every(({ name }) => name) ? file : undefined;
  } catch {
    return undefined;
  }
}

export const missingImportsOf = (files: FileDescriptorProto[]): string[] =>
  [...new Set(files.flatMap(({ dependency }) => dependency))].filter((name) => !files.some((it) => it.name === name));

const servicesIn = (file: FileDescriptorProto): string[] =>
  file.service.map(({ name }) => [file.package, name].filter(Boolean).join("."));

/** `json` is never quoted in a refusal, since it can hold a secret. */
export function encodeCall(files: FileDescriptorProto[], method: string, json = "{}"): GrpcCall | Refusal {
  const [serviceName = "", name] = method.split("/");
  const all = files.flatMap((file) =>
    servicesIn(file).flatMap(
      (service, index) => file.service[index]?.method.map((it) => `${service}/${it.name}`) ?? [],
    ),
  );
  const file = files.find((it) => servicesIn(it).includes(serviceName));
  if (!file || !all.includes(method))
    return { of: "method", refusal: `there is no method ${show(method)}${suggest(method, all)}` };

  qualifyTypes(files);
  let registry: FileRegistry;
  try {
    registry = createFileRegistry(file, (wanted) => files.find((it) => it.name === wanted));
  } catch (error) {
    const [missing] = missingImportsOf(files);
    const why = missing ? `they lack the import ${missing}; give protoc --include_imports` : messageOf(error);
    return { of: "types", refusal: `the descriptors cannot be used: ${why}` };
  }
  const found = registry.getService(serviceName)?.methods.find((it) => it.name === name);
  if (found?.methodKind !== "unary" && found?.methodKind !== "server_streaming")
    return {
      of: "method",
      refusal: `${method} takes a stream of messages, and drainlab sends one; test it with --client-command`,
    };

  const { input } = found;
  try {
    const message = Buffer.from(toBinary(input, fromJsonString(input, json, { registry }))).toString("base64");
    return { message, isStreaming: found.methodKind === "server_streaming" };
  } catch (error) {
    const [, key] = /key "([\w.]{1,80})" is unknown/.exec(messageOf(error)) ?? [];
    const [, field] = /cannot decode field ([\w.]+)/.exec(messageOf(error)) ?? [];
    const fields = input.fields.map(({ jsonName }) => jsonName);
    const why = key
      ? `has no field ${show(key)}${suggest(key, fields)}`
      : field
        ? `has another type for ${field}`
        : "is a JSON object";
    return { of: "message", refusal: `the message does not fit ${input.typeName}, which ${why}` };
  }
}
