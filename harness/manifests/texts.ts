/** Collects the texts with which an object configures a program, since any of them may hold an address. */
import { isPlainObject } from "../basics/plain-object.js";
import { isBuiltIn, mapsIn, valueAt, type KubeObject } from "../model/kubernetes/objects.js";
import { containersOf, itemsOf, listOf, podSpecsIn, type Fields } from "./pods.js";

interface Text {
  /** The variable, key or field that holds it. */
  key: string;
  text: string;
}

const entriesOf = (map: unknown): Text[] =>
  Object.entries(isPlainObject(map) ? map : {}).flatMap(([key, text]) =>
    typeof text === "string" ? { key, text } : [],
  );

const decoded = (map: unknown): Text[] =>
  entriesOf(map).map(({ key, text }) => ({ key, text: Buffer.from(text, "base64").toString("latin1") }));

const lineOf = (words: unknown): string => listOf(words).join(" ");

function textsOfContainer(container: Fields): Text[] {
  const variables = itemsOf(container.env).flatMap(({ name, value }) => entriesOf({ [String(name)]: value }));
  const hooksAndProbes = [...mapsIn(container)].flatMap(([{ exec }, path]): Text | [] =>
    exec ? { key: String(path.at(-1)), text: lineOf(valueAt(exec, "command")) } : [],
  );
  const commands = ["command", "args"].map((key) => ({ key, text: lineOf(container[key]) }));
  return [...variables, ...commands, ...hooksAndProbes].filter(({ text }) => text !== "");
}

function textsOfCustom({ spec }: KubeObject): Text[] {
  return [...mapsIn(spec)].flatMap(([map]) => {
    if (typeof map.name === "string" && typeof map.value === "string") return { key: map.name, text: map.value };
    const isOfWords = (value: unknown): boolean => listOf(value).some((word) => typeof word === "string");
    const lists = Object.entries(map).filter(([, value]) => isOfWords(value));
    return [...entriesOf(map), ...lists.map(([key, words]) => ({ key, text: lineOf(words) }))];
  });
}

export function textsOf(object: KubeObject): Text[] {
  if (!isBuiltIn(object)) return textsOfCustom(object);
  if (object.kind === "ConfigMap") return [...entriesOf(object.data), ...decoded(object.binaryData)];
  if (object.kind === "Secret") return [...decoded(object.data), ...entriesOf(object.stringData)];
  if (object.kind === "Service") return entriesOf({ externalName: valueAt(object, "spec", "externalName") });
  return podSpecsIn(object).flatMap(containersOf).flatMap(textsOfContainer);
}

/** Fills in each `$(NAME)` as the kubelet does, if the object itself gives that value. */
export function expanded(texts: Text[]): Text[] {
  // No host's name is longer, and a long value that is used often would fill the memory.
  const values = new Map(texts.filter(({ text }) => text.length <= 253).map(({ key, text }) => [key, text]));
  const fill = (whole: string, name: string): string => values.get(name) ?? whole;
  return texts.map(({ key, text }) => ({ key, text: text.replace(/\$\((\w+)\)/g, fill) }));
}
