import { resolve } from "node:path";
import { isPlainObject } from "../plain-object.js";
import { atLine, within, type Place } from "../scenario/place.js";
import { Problems } from "../scenario/problems.js";
import { labelOf, readText } from "../scenario/read-text.js";
import { mismatch } from "../scenario/wording.js";
import { parseYaml, type YamlDocument } from "../scenario/yaml-documents.js";
import { asKubectl } from "../scenario/yaml-scalars.js";
import type { Dialect } from "../scenario/yaml-values.js";
import { findManifests, type ManifestFile } from "./files.js";
import { secretsIn } from "./secrets.js";

/** One Kubernetes object of the user's, as kubectl would read it. */
export interface Manifest {
  apiVersion: string;
  kind: string;
  value: Record<string, unknown>;
  place: Place;
}

// An operator's definitions alone can be several megabytes.
const MOST_BYTES = 16 * 2 ** 20;
const PROSE = ["description", "annotations", "data", "stringData"];
const MANIFESTS: Dialect = {
  limits: { aliases: 1000, values: 2_000_000, nesting: 128 },
  // Charts often give a label twice, and Helm installs them.
  lastKeyWins: true,
  isProse: (path) => path.some((key) => PROSE.includes(String(key))),
};

const HELM_ACTION = /^.*\{\{-?[^}\n]*(\.Values|\.Release|\.Chart|\binclude ")/m;

/** Sees a file's text before it is parsed, and may refuse it with a better message than the parser's. */
export type Screen = (text: string) => { index: number; message: string } | undefined;

/** The objects of files, folders and stdin, with the items of a List each as one. */
export async function readManifests(sources: string[], problems: Problems, screen?: Screen): Promise<Manifest[]> {
  const files = new Map<string, ManifestFile>();
  for (const source of sources) {
    for (const file of await findManifests(source, problems)) files.set(resolve(file.path), file);
  }
  const manifests: Manifest[][] = [];
  for (const { path, wasNamed } of files.values()) {
    const documents = await readDocuments(path, problems, screen);
    manifests.push(documents.flatMap((document) => manifestsIn(document, wasNamed, problems)));
  }
  problems.conceal(secretsIn(manifests.flat()));
  return manifests.flat();
}

async function readDocuments(path: string, problems: Problems, screen?: Screen): Promise<YamlDocument[]> {
  const file = labelOf(path);
  const read = await readText(path, MOST_BYTES);
  if ("failure" in read) {
    problems.about(file, `cannot be read: ${read.failure}`);
    return [];
  }
  const refusal = screen?.(read.text);
  if (refusal) {
    problems.at(atLine(file, read.text.slice(0, refusal.index).split("\n").length), refusal.message);
    return [];
  }
  const parse = (into: Problems): ReturnType<typeof parseYaml> =>
    parseYaml(file, read.text, () => asKubectl, into, MANIFESTS);
  // Rendered files have such text too, in comments and ConfigMaps, but they are valid YAML.
  const action = HELM_ACTION.exec(read.text);
  if (!action || parse(new Problems()).complete) return parse(problems).documents;
  const line = read.text.slice(0, action.index).split("\n").length;
  problems.at(atLine(file, line), "this is a Helm template; pipe the output of `helm template` in, with - as the path");
  return [];
}

/** `kubectl get --raw` leaves the kind of a list's items out, so `ofList` has it. */
function manifestsIn({ value, place }: YamlDocument, mustBeOne: boolean, problems: Problems, ofList = {}): Manifest[] {
  const itemsOf = (items: unknown[], at: Place, shared = {}): Manifest[] =>
    items.flatMap((item, index) => manifestsIn({ value: item, place: within(at, index) }, mustBeOne, problems, shared));
  if (Array.isArray(value)) return itemsOf(value, place);

  const object: Record<string, unknown> = { ...ofList, ...(isPlainObject(value) && value) };
  const { apiVersion, kind, items } = object;
  if (typeof kind === "string" && kind.endsWith("List") && (items === null || Array.isArray(items))) {
    const shared = kind === "List" ? {} : { apiVersion, kind: kind.slice(0, -"List".length) };
    return itemsOf(items ?? [], within(place, "items"), shared);
  }
  if (typeof apiVersion === "string" && typeof kind === "string") return [{ apiVersion, kind, value: object, place }];

  if (apiVersion !== undefined || (kind !== undefined && "metadata" in object)) {
    const key = typeof kind === "string" ? "apiVersion" : "kind";
    problems.at(
      within(place, key),
      mismatch(key === "kind" ? "text such as Deployment" : "text such as apps/v1", object[key]),
    );
  } else if (mustBeOne && !(isPlainObject(value) && Object.keys(value).length === 0)) {
    // The text may be a key or a token, in a file that was named by mistake.
    const expected = "a Kubernetes object, with apiVersion and kind";
    problems.at(place, typeof value === "string" ? `expected ${expected}, got text` : mismatch(expected, value));
  }
  return [];
}
