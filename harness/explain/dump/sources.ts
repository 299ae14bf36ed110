import { Problems } from "../../input/problems.js";
import { readManifests, type Manifest } from "../../manifests/read/read.js";
import { atLine } from "../../model/place.js";
import { readDescribed, type Described } from "../describe/read.js";
import { recogniseMistake } from "./not-a-dump.js";

export const EMPTY_LIST = /^ *items: \[\]|"items":\s*\[\]/m;

interface Sources {
  manifests: Manifest[];
  described: Described[];
  hasEmptyList: boolean;
  problems: Problems;
}

/** Reads each file as objects or as the text of `kubectl describe`, whose ages are counted back from `atMs`. */
export async function readSources(sources: string[], atMs: number): Promise<Sources> {
  const described: Described[] = [];
  let hasEmptyList = false;
  const problems = new Problems();
  const manifests = await readManifests(sources, problems, {
    take(text, file) {
      const found = readDescribed(text, atMs, (line, message) => problems.at(atLine(file, line), message));
      if (found) described.push(found);
      return found !== undefined;
    },
    precheck(text) {
      hasEmptyList ||= EMPTY_LIST.test(text);
      return recogniseMistake(text);
    },
  });
  return { manifests, described, hasEmptyList, problems };
}
