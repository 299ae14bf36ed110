import { Composer, LineCounter, type CST, type Document, type ErrorCode, type YAMLError } from "yaml";
import { atLine, type Path, type Place } from "../../model/place.js";
import type { Problems } from "../problems.js";
import { Budget, TooLarge, Unreadable } from "./budget.js";
import type { ScalarReader } from "./scalars.js";
import { tokensOf, tooDeep } from "./tokens.js";
import { SCENARIOS, ValueReader, type Dialect } from "./values.js";

export interface YamlDocument {
  value: unknown;
  place: Place;
}

export interface YamlFile {
  /** Empty documents are left out. */
  documents: YamlDocument[];
  /** False where some of the file could not be read, which has been reported. */
  complete: boolean;
  /** True if a limit on size is why it is not complete. */
  isTooLarge?: boolean;
}

// The library's check for duplicate keys takes quadratic time and does not name the key.
const OPTIONS = { schema: "core", uniqueKeys: false, resolveKnownTags: false };

const INDENT_OR_COLON = 'check the indentation, and put quotes around text that has ": " in it';

const EXPLANATIONS: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: "it is indented with a tab; use spaces",
  BLOCK_AS_IMPLICIT_KEY: INDENT_OR_COLON,
  MULTILINE_IMPLICIT_KEY: 'expected "key: value", with a space after the colon; check the indentation too',
  TAG_RESOLVE_FAILED: "it has an unknown tag; put quotes around text that starts with !",
};

/** Turns CRs, which the library does not take for line breaks, into LFs. Drops joined files' byte order marks. */
export const withPlainLines = (text: string): string => text.replace(/\r\n?/g, "\n").replace(/(?<=^|\n)\ufeff/g, "");

export function parseYaml(
  file: string,
  text: string,
  scalarsAt: (path: Path) => ScalarReader,
  problems: Problems,
  dialect: Dialect = SCENARIOS,
  budget = new Budget(),
): YamlFile {
  const { nesting } = dialect.limits;
  const source = withPlainLines(text);
  const lineCounter = new LineCounter();
  const placeAt = (offset: number): Place => atLine(file, lineCounter.linePos(offset).line);
  const reader = new ValueReader(file, lineCounter, scalarsAt, problems, dialect, budget);
  const result: YamlFile = { documents: [], complete: true };

  function isValid(document: Document.Parsed): boolean {
    const errors = syntaxErrors(document);
    for (const error of errors) {
      const { line } = lineCounter.linePos(error.pos[0]);
      const lineText = source.slice(lineCounter.lineStarts[line - 1], lineCounter.lineStarts[line]);
      result.complete = false;
      reader.report(line, [], `not valid YAML: ${explain(error, lineText)}`);
    }
    return errors.length === 0;
  }

  let hasBadItem = false;
  function* withoutListItems(): Generator<CST.Token> {
    for (const token of tokensOf(source, { placeAt, budget, nesting })) {
      if (token.type !== "list-item") yield token;
      else {
        const alone: CST.Document = { type: "document", offset: token.token.offset, start: [], value: token.token };
        for (const item of new Composer(OPTIONS).compose([alone])) {
          if (isValid(item)) reader.readAhead(item, alone.offset, token.path);
          else return void (hasBadItem = true);
        }
      }
    }
  }

  const { stackTraceLimit } = Error;
  try {
    // The library makes an Error of every bad token, and their stacks would take most of the time and memory.
    Error.stackTraceLimit = 0;
    const atLastLine = (): Place => atLine(file, lineCounter.lineStarts.length || 1);
    budget.spend("characters", source.length, atLastLine);
    let start = 0;
    do {
      lineCounter.addNewLine(start);
      budget.spend("lines", 1, atLastLine);
      start = source.indexOf("\n", start) + 1;
    } while (start > 0);
    for (const document of new Composer(OPTIONS).compose(withoutListItems())) {
      if (!isValid(document) || hasBadItem) continue;
      const { value, lines } = reader.read(document, document.contents, []);
      if (value !== null) result.documents.push({ value, place: { file, path: [], lines } });
    }
  } catch (error) {
    if (error instanceof Unreadable) problems.at(error.place, error.message);
    else if (error instanceof RangeError) problems.at(atLine(file, 1), tooDeep(nesting));
    else throw error;
    result.isTooLarge = error instanceof TooLarge;
    result.complete = false;
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
  return result;
}

/** Later errors mostly follow from the first, and all errors in a document with tabs follow from those. */
function syntaxErrors(document: Document.Parsed): YAMLError[] {
  const errors = [...document.errors, ...document.warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED")];
  const tabs = errors.filter(({ code }) => code === "TAB_AS_INDENT");
  return tabs.length > 0 ? tabs : errors.slice(0, 1);
}

function explain({ code, message }: YAMLError, lineText: string): string {
  if (lineText.startsWith("```")) return "remove the ``` lines of the Markdown that it was copied from";
  if (/^\s*\/[/*]/.test(lineText)) return "it has a comment with slashes; remove it, or begin it with #";
  if (lineText.includes("\u00a0")) return "it has a no-break space (U+00A0); use an ordinary space";
  // What the library quotes after a colon may be a password that lacks its quotes.
  return EXPLANATIONS[code] ?? message.replace(/: .*/s, "").slice(0, 200);
}
