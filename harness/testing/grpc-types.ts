import { create, toBinary } from "@bufbuild/protobuf";
import { file_google_protobuf_timestamp, FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";

const [INT32, STRING, MESSAGE] = [5, 9, 11];
const types = { inputType: ".shop.v1.Order", outputType: ".shop.v1.Order" };

/** As `protoc -o` writes it, for the service `shop.v1.Orders`. */
export function shopDescriptors({ withImports = true } = {}) {
  const field = [
    { name: "order_id", jsonName: "orderId", number: 1, type: INT32 },
    { name: "note", jsonName: "note", number: 2, type: STRING },
    { name: "at", jsonName: "at", number: 3, type: MESSAGE, typeName: ".google.protobuf.Timestamp" },
  ];
  const method = [
    { name: "Get", ...types },
    { name: "Follow", ...types, serverStreaming: true },
    { name: "Upload", ...types, clientStreaming: true },
  ];
  const shop = {
    name: "shop.proto",
    package: "shop.v1",
    syntax: "proto3",
    dependency: ["google/protobuf/timestamp.proto"],
    messageType: [{ name: "Order", field }],
    service: [{ name: "Orders", method }],
  };
  const file = [shop, ...(withImports ? [file_google_protobuf_timestamp.proto] : [])];
  return Buffer.from(toBinary(FileDescriptorSetSchema, create(FileDescriptorSetSchema, { file })));
}
