import { isAlias, isMap, isScalar, isSeq } from "yaml";
import type { Alias, Document, LineCounter, ParsedNode, Scalar, YAMLMap } from "yaml";
import { isPlainObject } from "../plain-object.js";
import { REDACTED, mayBeSecretAt } from "../record/redact.js";
import { LIMITS } from "./limits.js";
import { atLine, type Lines, type Path, type Place } from "./place.js";
import type { Problems } from "./problems.js";
import { show } from "./wording.js";
import { findDamage, type ScalarReader } from "./yaml-scalars.js";

interface Value {
  value: unknown;
  lines: Lines;
}

/** What differs between drainlab's own files and Kubernetes manifests. */
export interface Dialect {
  limits: Record<"aliases" | "values" | "nesting", number>;
  /** Otherwise a key that is given twice is a mistake. */
  lastKeyWins: boolean;
  /** Prose may well open with a quotation. */
  isProse(path: Path): boolean;
}

export const SCENARIOS: Dialect = { limits: LIMITS, lastKeyWins: false, isProse: (path) => path.at(-1) === "about" };

/** Reading cannot go on past this point. */
export class Unreadable extends Error {
  constructor(
    readonly place: Place,
    message: string,
  ) {
    super(message);
  }
}

/**
 * Turns the documents of one file into plain values and their lines.
 * The library's own `toJS` forgets lines, and lets an alias contain itself.
 */
const quoted = (text: string, path: Path): string => (mayBeSecretAt(path) ? REDACTED : show(text));

export class ValueReader {
  #aliases = 0;
  #values = 0;

  constructor(
    private readonly file: string,
    private readonly lineCounter: LineCounter,
    private readonly scalarsAt: (path: Path) => ScalarReader,
    private readonly problems: Problems,
    private readonly dialect: Dialect,
  ) {}

  read(document: Document.Parsed, node: ParsedNode | null, path: Path): Value {
    if (node === null) return { value: null, lines: { line: 1 } };
    const line = this.#lineOf(node);
    const { limits } = this.dialect;
    if (++this.#values > limits.values) this.#stop(line, `the file has more than the limit of ${limits.values} values`);
    if (path.length > limits.nesting)
      this.#stop(line, `values are nested beyond the limit of ${limits.nesting} levels`);

    if (isAlias(node)) return this.read(document, this.#follow(document, node, line, path), path);
    if (isScalar(node)) return { value: this.#readScalar(node, path), lines: { line } };
    if (isMap(node)) return this.#readMap(document, node, path);
    const items = isSeq(node) ? node.items.map((item, index) => this.read(document, item, [...path, index])) : [];
    const children = new Map(items.map((item, index) => [index, item.lines]));
    return { value: items.map((item) => item.value), lines: { line, children } };
  }

  #follow(document: Document.Parsed, alias: Alias, line: number, path: Path): ParsedNode {
    const { limits } = this.dialect;
    if (++this.#aliases > limits.aliases) {
      this.#stop(line, `the file follows more than the limit of ${limits.aliases} YAML aliases`);
    }
    const target = alias.resolve(document) as ParsedNode | undefined;
    return (
      target ?? this.#stop(line, `the alias ${quoted(`*${alias.source}`, path)} has no anchor above it in its document`)
    );
  }

  #readScalar(node: Scalar.Parsed, path: Path): unknown {
    const isBare = node.type === "PLAIN" && node.tag === undefined;
    const value = isBare ? this.scalarsAt(path)(node) : node.value;
    return typeof value === "string" ? this.#mend(value, node, path, !isBare || this.dialect.isProse(path)) : value;
  }

  #readMap(document: Document.Parsed, node: YAMLMap.Parsed, path: Path): Value {
    const own = new Map<string, Value>();
    const merged = new Map<string, Value>();
    for (const { key, value } of node.items) {
      const line = this.#lineOf(key);
      if (!isScalar(key)) this.#stop(line, "a key must be plain text; is this a template that was not filled in?");
      if (key.type === "PLAIN" && key.source === "<<") {
        for (const source of isSeq(value) ? value.items : [value]) {
          this.#merge(this.read(document, source, path), merged, line);
        }
        continue;
      }
      const name = this.#mend(key.source, key, path, key.type !== "PLAIN");
      const entry = this.read(document, value, [...path, name]);
      const first = own.get(name);
      if (first && !this.dialect.lastKeyWins)
        this.#report(line, [...path, name], `is given twice; the first is on line ${first.lines.line}`);
      else own.set(name, { value: entry.value, lines: { ...entry.lines, line } });
    }
    const entries = [...merged, ...own];
    return {
      value: Object.fromEntries(entries.map(([name, entry]) => [name, entry.value])),
      lines: { line: this.#lineOf(node), children: new Map(entries.map(([name, entry]) => [name, entry.lines])) },
    };
  }

  #merge(source: Value, merged: Map<string, Value>, line: number): void {
    if (!isPlainObject(source.value)) this.#stop(line, `<< takes a map or a list of maps, got ${show(source.value)}`);
    for (const [name, value] of Object.entries(source.value)) {
      if (!merged.has(name)) merged.set(name, { value, lines: source.lines.children?.get(name) ?? { line } });
    }
  }

  #mend(text: string, node: ParsedNode, path: Path, isQuoted: boolean): string {
    const damage = findDamage(text, isQuoted);
    if (damage) this.#report(this.#lineOf(node), path, `${quoted(text, path)} ${damage.message}`);
    return damage?.mended ?? text;
  }

  #lineOf(node: ParsedNode): number {
    return this.lineCounter.linePos(node.range[0]).line;
  }

  #report(line: number, path: Path, message: string): void {
    this.problems.at({ file: this.file, path, lines: { line } }, message);
  }

  #stop(line: number, message: string): never {
    throw new Unreadable(atLine(this.file, line), message);
  }
}
