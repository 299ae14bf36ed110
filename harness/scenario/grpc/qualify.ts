/** Node's reflection names types as the source did, and lists no imports. This makes its descriptors like protoc's. */
import type { DescriptorProto, FileDescriptorProto } from "@bufbuild/protobuf/wkt";

const scopeOf = (file: FileDescriptorProto): string => (file.package ? `.${file.package}` : "");

function* messagesIn(messages: DescriptorProto[], scope: string): Generator<[name: string, message: DescriptorProto]> {
  for (const message of messages) {
    yield [`${scope}.${message.name}`, message];
    yield* messagesIn(message.nestedType, `${scope}.${message.name}`);
  }
}

/** Changes the files in place. */
export function qualifyTypes(files: FileDescriptorProto[]): void {
  const homes = new Map<string, FileDescriptorProto>();
  for (const file of files) {
    for (const { name } of file.enumType) homes.set(`${scopeOf(file)}.${name}`, file);
    for (const [scope, { enumType }] of messagesIn(file.messageType, scopeOf(file)))
      for (const name of [scope, ...enumType.map((it) => `${scope}.${it.name}`)]) homes.set(name, file);
  }

  /** A name is looked up in the innermost scope first. */
  function qualified(name: string, scope: string, file: FileDescriptorProto): string {
    const parts = scope.split(".");
    const candidates = name.startsWith(".")
      ? [name]
      : parts.map((_, cut) => [...parts.slice(0, parts.length - cut), name].join("."));
    const found = candidates.find((it) => homes.has(it)) ?? name;
    const home = homes.get(found);
    if (home && home.name !== file.name && !file.dependency.includes(home.name)) file.dependency.push(home.name);
    return found;
  }

  for (const file of files) {
    for (const [scope, { field: fields }] of messagesIn(file.messageType, scopeOf(file))) {
      for (const field of fields) {
        field.jsonName ||= field.name;
        if (field.typeName) field.typeName = qualified(field.typeName, scope, file);
      }
    }
    for (const method of file.service.flatMap((service) => service.method))
      for (const key of ["inputType", "outputType"] as const) method[key] = qualified(method[key], scopeOf(file), file);
  }
}
