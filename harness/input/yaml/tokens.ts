/** Drives the library's parser a token at a time, so that no more than one object's tokens are ever held. */
import { CST, Lexer, Parser } from "yaml";
import type { Path, Place } from "../../model/place.js";
import { TOKENS, TooLarge, YAML_LIMITS, type Budget } from "./budget.js";

/** What stands in a List for an item that was taken out of it. */
export const PLACEHOLDER = "~";

/** An item of a List, which comes before the document that it was taken from. */
export interface ListItem {
  type: "list-item";
  token: CST.Token;
  path: Path;
}

export interface ReadContext {
  placeAt(this: void, offset: number): Place;
  budget: Budget;
  nesting: number;
}

/** Up to this many tokens are counted while parsing. By then, a first object that is too large has been refused. */
const COUNTED_AS_PARSED = YAML_LIMITS.object.tokens + 10_000;

type Sequence = CST.BlockSequence | CST.FlowCollection;

/** The lexer emits these markers, which stand for no text. */
const isMarker = (lexeme: string): boolean =>
  lexeme === CST.SCALAR || lexeme === CST.DOCUMENT || lexeme === CST.FLOW_END;

export const tooDeep = (nesting: number): string => `values are nested beyond the limit of ${nesting} levels`;

/** The sum is a lower bound on a text's values: a colon cancels its key, and a block's own value is not counted. */
function valuesIn(lexeme: string): number {
  if (lexeme === ":") return -1;
  return lexeme === CST.SCALAR || lexeme === "[" || lexeme === "{" || lexeme[0] === '"' ? 1 : 0;
}

/** Counts the remaining tokens ahead of the parser. That is several times quicker, so huge input is refused early. */
function countRemaining(source: string, spent: number, { budget, placeAt }: ReadContext): void {
  let [offset, count, values] = [0, 0, 0];
  const here = (): Place => placeAt(offset);
  for (const lexeme of new Lexer().lex(source)) {
    if (count >= spent) values += valuesIn(lexeme);
    if (isMarker(lexeme)) continue;
    if (++count > spent) budget.spend("tokens", 1, here);
    // Values are spent as they are read, so this only predicts that they will run out. The last may yet be a key.
    if (!budget.has("values", values - 1)) budget.spend("values", values, here);
    offset += lexeme.length;
  }
}

/** The list that the parser is in, if that is the `items` of a document or the document itself. */
function openList(stack: CST.Token[]): { list: Sequence; path: Path } | undefined {
  if (stack.length < 2 || stack.length > 4) return undefined;
  const [root, inner] = [stack[1], stack[2]];
  if (isSequence(root)) return { list: root, path: [] };
  if (!isSequence(inner) || !CST.isCollection(root)) return undefined;
  const key = root.items.at(-1)?.key;
  return CST.isScalar(key) && /^["']?items["']?$/.test(key.source) ? { list: inner, path: ["items"] } : undefined;
}

function isSequence(token: CST.Token | undefined): token is Sequence {
  return token?.type === "block-seq" || (token?.type === "flow-collection" && token.start.source === "[");
}

/** Until a list in brackets is closed, the parser keeps each of its items as a key. */
function takeOut(item: CST.CollectionItem): CST.Token | undefined {
  if (item.sep?.some(({ type }) => type === "map-value-ind")) return undefined;
  const slot = item.value ? "value" : "key";
  const token = item[slot];
  if (!CST.isCollection(token)) return undefined;
  item[slot] = { type: "scalar", offset: token.offset, indent: token.indent, source: PLACEHOLDER };
  return token;
}

/** Whether the document so far is a whole JSON value. kubectl prints such objects with no `---` between them. */
function isAfterJson(stack: CST.Token[]): boolean {
  const { 0: document, 1: root, length: depth } = stack;
  const value = depth === 2 ? root : depth === 1 && document?.type === "document" ? document.value : undefined;
  return value?.type === "flow-collection" && value.end.length > 0;
}

/** @throws TooLarge at the first limit that is passed. */
export function* tokensOf(source: string, context: ReadContext): Generator<CST.Token | ListItem> {
  const { placeAt, budget, nesting } = context;
  const parser = new Parser();
  const { stack } = parser;
  const here = (): Place => placeAt(parser.offset);
  let held = { tokens: 0, characters: 0 };
  let beforeItem = { ...held, list: undefined as Sequence | undefined, length: 0 };
  // An item that is read by itself could not see another's anchors, nor a directive's tags.
  let canSplit = true;
  let isScalar = false;
  let count = 0;

  function* passOn(tokens: Iterable<CST.Token>): Generator<CST.Token> {
    for (const token of tokens) {
      if (token.type === "document") {
        budget.spend("objects", 1, here);
        held = { tokens: 0, characters: 0 };
        canSplit = true;
      }
      yield token;
    }
  }

  for (const lexeme of new Lexer().lex(source)) {
    const first = isScalar ? undefined : lexeme[0];
    if ((first === "{" || first === "[") && isAfterJson(stack))
      yield* passOn([...parser.end(), ...parser.next(CST.DOCUMENT)]);
    for (const token of parser.next(lexeme)) yield* passOn([token]);
    isScalar = lexeme === CST.SCALAR;
    if (isMarker(lexeme)) continue;

    if (first === "&" || first === "*" || first === "!" || first === "%") canSplit = false;
    if (++count <= COUNTED_AS_PARSED) budget.spend("tokens", 1, here);
    if (count === COUNTED_AS_PARSED) countRemaining(source, count, context);
    held.tokens++;
    if (first !== " ") held.characters += lexeme.length;
    const excess = excessOf(held, canSplit) ?? (stack.length > nesting + 3 ? tooDeep(nesting) : undefined);
    if (excess) throw new TooLarge(here(), excess);

    const open = canSplit ? openList(stack) : undefined;
    if (!open || (open.list === beforeItem.list && open.list.items.length === beforeItem.length)) continue;
    const { list, path } = open;
    const finished = list.items.at(-2);
    const token = finished && list === beforeItem.list ? takeOut(finished) : undefined;
    if (finished && token) {
      budget.spend("objects", 1, here);
      const left = finished.start.length + (finished.sep?.length ?? 0) + 1;
      held = { tokens: beforeItem.tokens + left, characters: beforeItem.characters };
      yield { type: "list-item", token, path: [...path, list.items.length - 2] };
    }
    beforeItem = { ...held, list, length: list.items.length };
  }
  yield* passOn(parser.end());
}

function excessOf(held: Record<"tokens" | "characters", number>, canSplit: boolean): string | undefined {
  const { tokens, characters } = YAML_LIMITS.object;
  if (held.tokens <= tokens && held.characters <= characters) return undefined;
  const limit = held.tokens > tokens ? `${tokens} ${TOKENS}` : `${characters / 2 ** 20} MiB of text`;
  const why = canSplit ? "" : "; a List with anchors or tags counts as one object";
  return `this object has more than the limit of ${limit}${why}`;
}
