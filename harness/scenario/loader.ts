import { resolve } from "node:path";
import { isPlainObject } from "../basics/plain-object.js";
import { LIMITS } from "../input/limits.js";
import type { Problems } from "../input/problems.js";
import { labelOf, readText, STDIN } from "../input/read-text.js";
import { Budget } from "../input/yaml/budget.js";
import { parseYaml, type YamlFile } from "../input/yaml/documents.js";
import { asKubectl, asTyped, type ScalarReader } from "../input/yaml/scalars.js";
import { SCENARIOS } from "../input/yaml/values.js";
import type { Path, Place } from "../model/place.js";
import type { Trial } from "../model/trial.js";
import { mismatch } from "../text/wording.js";
import { itemsOf, readScenario, type Scenario } from "./scenario.js";
import { isSwitch } from "./schema/protocol.js";

export interface ScenarioFile {
  scenarios: Scenario[];
  /** False where a reported mistake may hide a variant, which then must not be called unknown. */
  complete: boolean;
}

/** An inline patch is read as kubectl would read its file. A boolean key may also be `True` or `yes`. */
function scenarioScalars(path: Path): ScalarReader {
  if (path[0] === "outOfService" || (path[0] === "traffic" && path.length === 4 && path[3] === "slow"))
    return asKubectl;
  if (path[0] === "traffic" && path.length === 2 && isSwitch(path[1])) return asKubectl;
  return path[0] === "variants" && path[2] === "patches" && path.length > 4 ? asKubectl : asTyped;
}

/** Reads each file of a run once, however often it is named. */
export class Loader {
  readonly #scenarioFiles = new Map<string, ScenarioFile>();
  readonly #patchFiles = new Map<string, Trial["patches"]>();
  readonly #budget = new Budget();

  constructor(private readonly problems: Problems) {}

  /** `namedAt` is the reference to blame if the file cannot be read. */
  async scenarios(file: string, namedAt?: Place): Promise<ScenarioFile> {
    const key = file === STDIN ? file : resolve(file);
    const known = this.#scenarioFiles.get(key);
    if (known) return known;
    const yaml = await this.#read(file, "scenario", namedAt);
    if (!yaml) return { scenarios: [], complete: false };

    const { documents, complete } = yaml;
    const variants = documents.flatMap(({ value }) => itemsOf(isPlainObject(value) && value.variants));
    const fits = variants.length <= LIMITS.variantsInFile;
    if (!fits) this.problems.about(labelOf(file), `it has more than the limit of ${LIMITS.variantsInFile} variants`);
    const read = fits ? documents.map((document) => readScenario(file, document, this.problems)) : [];
    const loaded = {
      scenarios: read.filter((scenario) => scenario !== undefined),
      complete: complete && read.length > 0 && read.every(hasAllNames),
    };
    this.#scenarioFiles.set(key, loaded);
    return loaded;
  }

  /** One patch for each document. */
  async patches(file: string, namedAt?: Place): Promise<Trial["patches"]> {
    const known = this.#patchFiles.get(resolve(file));
    if (known) return known;
    const yaml = await this.#read(file, "patch", namedAt);
    if (!yaml) return [];

    const patches = yaml.documents.flatMap(({ value, place }) => {
      if (isPlainObject(value)) return [value];
      const hint = Array.isArray(value) ? "; JSON patches (op, path, value) are not read" : "";
      this.problems.at(place, mismatch("a strategic merge patch, which is a map", value) + hint);
      return [];
    });
    this.#patchFiles.set(resolve(file), patches);
    return patches;
  }

  async #read(file: string, content: "scenario" | "patch", namedAt?: Place): Promise<YamlFile | undefined> {
    const { problems } = this;
    const label = labelOf(file);
    const result = await readText(file);
    if ("failure" in result) {
      if (namedAt) problems.at(namedAt, `cannot read ${file}: ${result.failure}`);
      else problems.about(label, `cannot be read: ${result.failure}`);
      return undefined;
    }
    const scalarsAt = content === "patch" ? () => asKubectl : scenarioScalars;
    const yaml = parseYaml(label, result.text, scalarsAt, problems, SCENARIOS, this.#budget);
    if (yaml.complete && yaml.documents.length === 0) problems.about(label, `there is no ${content} in it`);
    return yaml;
  }
}

function hasAllNames(scenario: Scenario | undefined): boolean {
  return !!scenario?.variants.length && scenario.variants.every((variant) => variant.name !== undefined);
}
