import { LineCounter, parseAllDocuments, type Document, type ErrorCode, type YAMLError } from "yaml";
import { atLine, type Path, type Place } from "./place.js";
import type { Problems } from "./problems.js";
import type { ScalarReader } from "./yaml-scalars.js";
import { SCENARIOS, Unreadable, ValueReader, type Dialect } from "./yaml-values.js";

export interface YamlDocument {
  value: unknown;
  place: Place;
}

export interface YamlFile {
  /** Without the empty ones. */
  documents: YamlDocument[];
  /** False where some of the file could not be read, which has been reported. */
  complete: boolean;
}

const INDENT_OR_COLON = 'check the indentation, and put quotes around text that has ": " in it';

const EXPLANATIONS: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: "it is indented with a tab; use spaces",
  BLOCK_AS_IMPLICIT_KEY: INDENT_OR_COLON,
  MULTILINE_IMPLICIT_KEY: 'expected "key: value", with a space after the colon; check the indentation too',
  TAG_RESOLVE_FAILED: "it has an unknown tag; put quotes around text that starts with !",
};

export function parseYaml(
  file: string,
  text: string,
  scalarsAt: (path: Path) => ScalarReader,
  problems: Problems,
  dialect: Dialect = SCENARIOS,
): YamlFile {
  const tooDeep = `values are nested beyond the limit of ${dialect.limits.nesting} levels`;
  // YAML counts a lone CR as a line break, and the library does not.
  const source = text.replace(/\r\n?/g, "\n");
  const lineCounter = new LineCounter();
  const reader = new ValueReader(file, lineCounter, scalarsAt, problems, dialect);
  const result: YamlFile = { documents: [], complete: true };
  try {
    // The library's check for duplicate keys takes quadratic time and does not name the key.
    const options = { lineCounter, schema: "core", uniqueKeys: false, resolveKnownTags: false, prettyErrors: false };
    for (const document of parseAllDocuments(source, options)) {
      const errors = syntaxErrors(document);
      for (const error of errors) {
        const { line } = lineCounter.linePos(error.pos[0]);
        const lineText = source.slice(lineCounter.lineStarts[line - 1], lineCounter.lineStarts[line]);
        problems.at(
          atLine(file, line),
          `not valid YAML: ${error.code === "RESOURCE_EXHAUSTION" ? tooDeep : explain(error, lineText)}`,
        );
        result.complete = false;
      }
      if (errors.length > 0) continue;
      const { value, lines } = reader.read(document, document.contents, []);
      if (value !== null) result.documents.push({ value, place: { file, path: [], lines } });
    }
  } catch (error) {
    if (error instanceof Unreadable) problems.at(error.place, error.message);
    else if (error instanceof RangeError) problems.about(file, tooDeep);
    else throw error;
    result.complete = false;
  }
  return result;
}

/** The errors after the first are mostly its echoes, and so is everything in a document that has tabs. */
function syntaxErrors(document: Document.Parsed): YAMLError[] {
  const errors = [...document.errors, ...document.warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED")];
  const tabs = errors.filter(({ code }) => code === "TAB_AS_INDENT");
  return tabs.length > 0 ? tabs : errors.slice(0, 1);
}

function explain({ code, message }: YAMLError, lineText: string): string {
  if (lineText.startsWith("```")) return "remove the ``` lines of the Markdown that it was copied from";
  if (lineText.includes("\u00a0")) return "it has a no-break space (U+00A0); use an ordinary space";
  // What the library quotes after a colon may be a password that lacks its quotes.
  return EXPLANATIONS[code] ?? message.replace(/: .*/s, "");
}
