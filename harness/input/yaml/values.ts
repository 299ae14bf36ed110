import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  visit,
  type Alias,
  type Document,
  type LineCounter,
  type ParsedNode,
  type Scalar,
  type YAMLMap,
} from "yaml";
import { isPlainObject } from "../../basics/plain-object.js";
import { atLine, type Lines, type Path } from "../../model/place.js";
import { REDACTED, mayBeSecretAt } from "../../secrets/redact.js";
import { show } from "../../text/wording.js";
import { LIMITS } from "../limits.js";
import type { Problems } from "../problems.js";
import { Unreadable, YAML_LIMITS, type Budget } from "./budget.js";
import { findDamage, type ScalarReader } from "./scalars.js";
import { PLACEHOLDER, tooDeep } from "./tokens.js";

interface Value {
  value: unknown;
  lines: Lines;
}

/** What differs between drainlab's own files and Kubernetes manifests. */
export interface Dialect {
  limits: Record<"aliases" | "values" | "nesting", number>;
  /** If false, a key that is given twice is a mistake. */
  lastKeyWins: boolean;
  /** Prose may begin with a curly quote, which is a mistake anywhere else. */
  isProse(path: Path): boolean;
}

export const SCENARIOS: Dialect = { limits: LIMITS, lastKeyWins: false, isProse: (path) => path.at(-1) === "about" };

/** A value on its parent's line needs no entry, since `within` falls back to that line. */
function linesOf(line: number, entries: Iterable<[PropertyKey, Value]>): Lines {
  let children: Lines["children"];
  for (const [key, { lines }] of entries) {
    if (lines.line !== line || lines.children) (children ??= new Map<PropertyKey, Lines>()).set(key, lines);
  }
  return children ? { line, children } : { line };
}

/** The library's own `resolve` walks the whole document for each alias. */
function targetsIn(document: Document.Parsed): Map<Alias, ParsedNode | undefined> {
  const anchors = new Map<string, ParsedNode>();
  const targets = new Map<Alias, ParsedNode | undefined>();
  visit(document, {
    Node(_, node) {
      if (isAlias(node)) targets.set(node, anchors.get(node.source));
      else if (node.anchor) anchors.set(node.anchor, node as ParsedNode);
    },
  });
  return targets;
}

const quoted = (text: string, path: Path): string => (mayBeSecretAt(path) ? REDACTED : show(text));

/**
 * Turns the documents of one file into plain values and their lines.
 * The library's own `toJS` forgets lines, and lets an alias contain itself.
 */
export class ValueReader {
  #aliases = 0;
  #values = 0;
  #mistakes = 0;
  readonly #targets = new WeakMap<Document.Parsed, ReturnType<typeof targetsIn>>();
  /** The items that were read ahead, by the offset of their placeholders. */
  readonly #listItems = new Map<number, Value>();

  constructor(
    private readonly file: string,
    private readonly lineCounter: LineCounter,
    private readonly scalarsAt: (path: Path) => ScalarReader,
    private readonly problems: Problems,
    private readonly dialect: Dialect,
    private readonly budget: Budget,
  ) {}

  /** Reads an item of a List, and keeps it for when the List is read. */
  readAhead(item: Document.Parsed, offset: number, path: Path): void {
    this.#listItems.set(offset, this.read(item, item.contents, path));
  }

  report(line: number, path: Path, message: string): void {
    if (++this.#mistakes > YAML_LIMITS.mistakes)
      this.#stop(line, `the rest was not read, after ${YAML_LIMITS.mistakes} mistakes`);
    this.problems.at({ file: this.file, path, lines: { line } }, message);
  }

  /** `keyLine` is the line of the node's key, on which its value is reported. */
  read(document: Document.Parsed, node: ParsedNode | null, path: Path, keyLine?: number): Value {
    if (node === null) return { value: null, lines: { line: keyLine ?? 1 } };
    const listItem = isScalar(node) && node.source === PLACEHOLDER && this.#listItems.get(node.range[0]);
    if (listItem) return listItem;
    const line = this.#lineOf(node);
    this.budget.spend("values", 1, () => atLine(this.file, line));
    const { limits } = this.dialect;
    if (++this.#values > limits.values) this.#stop(line, `the file has more than the limit of ${limits.values} values`);
    if (path.length > limits.nesting) this.#stop(line, tooDeep(limits.nesting));

    if (isAlias(node)) return this.read(document, this.#follow(document, node, line, path), path, keyLine);
    if (isScalar(node)) return { value: this.#readScalar(node, path), lines: { line: keyLine ?? line } };
    if (isMap(node)) return this.#readMap(document, node, path, keyLine ?? line);
    const items = isSeq(node) ? node.items.map((item, index) => this.read(document, item, [...path, index])) : [];
    return { value: items.map((item) => item.value), lines: linesOf(keyLine ?? line, items.entries()) };
  }

  #follow(document: Document.Parsed, alias: Alias, line: number, path: Path): ParsedNode {
    const { limits } = this.dialect;
    if (++this.#aliases > limits.aliases) {
      this.#stop(line, `the file follows more than the limit of ${limits.aliases} YAML aliases`);
    }
    if (!this.#targets.has(document)) this.#targets.set(document, targetsIn(document));
    const target = this.#targets.get(document)?.get(alias);
    if (!target)
      this.#stop(line, `the alias ${quoted(`*${alias.source}`, path)} has no anchor above it in its document`);
    this.budget.spend("characters", target.range[1] - target.range[0], () => atLine(this.file, line));
    return target;
  }

  #readScalar(node: Scalar.Parsed, path: Path): unknown {
    const isBare = node.type === "PLAIN" && node.tag === undefined;
    const value = isBare ? this.scalarsAt(path)(node) : node.value;
    return typeof value === "string" ? this.#repair(value, node, path, !isBare || this.dialect.isProse(path)) : value;
  }

  #readMap(document: Document.Parsed, node: YAMLMap.Parsed, path: Path, mapLine: number): Value {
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
      const name = this.#repair(key.source, key, path, key.type !== "PLAIN");
      const entry = this.read(document, value, [...path, name], line);
      const first = own.get(name);
      const isSecondObject = name === "kind" && path.length === 0;
      const hint = isSecondObject ? "; put a line of --- between two objects" : "";
      if (first && (isSecondObject || !this.dialect.lastKeyWins))
        this.report(line, [...path, name], `is given twice; the first is on line ${first.lines.line}${hint}`);
      else own.set(name, entry);
    }
    const entries = merged.size > 0 ? [...new Map([...merged, ...own])] : [...own];
    return {
      value: Object.fromEntries(entries.map(([name, entry]) => [name, entry.value])),
      lines: linesOf(mapLine, entries),
    };
  }

  #merge(source: Value, merged: Map<string, Value>, line: number): void {
    if (!isPlainObject(source.value)) this.#stop(line, `<< takes a map or a list of maps, got ${show(source.value)}`);
    for (const [name, value] of Object.entries(source.value)) {
      if (!merged.has(name))
        merged.set(name, { value, lines: source.lines.children?.get(name) ?? { line: source.lines.line } });
    }
  }

  #repair(text: string, node: ParsedNode, path: Path, isQuoted: boolean): string {
    const damage = findDamage(text, isQuoted);
    if (damage) this.report(this.#lineOf(node), path, `${quoted(text, path)} ${damage.message}`);
    return damage?.repaired ?? text;
  }

  #lineOf(node: ParsedNode): number {
    return this.lineCounter.linePos(node.range[0]).line;
  }

  #stop(line: number, message: string): never {
    throw new Unreadable(atLine(this.file, line), message);
  }
}
