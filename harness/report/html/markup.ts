import { escapeUTF8 } from "entities";
import { linesOfNote, plainText } from "../../text/plain-text.js";
import type { Column } from "../content/table.js";

/** Text that is already HTML. Anything else that goes into `html` is escaped. */
export class Markup {
  constructor(readonly source: string) {}
}

type Part = Markup | string | number | false | null | undefined | readonly Part[];

function sourceOf(part: Part): string {
  if (part instanceof Markup) return part.source;
  if (part === false || part === null || part === undefined) return "";
  return typeof part === "object" ? part.map(sourceOf).join("") : escapeUTF8(plainText(String(part)));
}

export function html(template: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(template.map((text, index) => text.replace(/\s*\n\s*/g, "\n") + sourceOf(parts[index])).join(""));
}

/** Data for the page's script. No text in it can end its element. */
export function jsonScript(data: unknown): Markup {
  const json = JSON.stringify(data, (_, value: unknown) => (typeof value === "string" ? plainText(value) : value));
  return new Markup(`<script type="application/json">${json.replaceAll("<", "\\u003c")}</script>`);
}

export const preformatted = (text: string): Markup => html`<pre tabindex="0"><code>${text}</code></pre>`;

/** Code to copy, under a label such as where it goes. The page's script adds the button. */
export function codeBlock(code: string, label?: Markup | string): Markup {
  return html`<div class="code">${label && html`<p>${label}</p>`}${preformatted(code)}</div>`;
}

/** What is between two backticks becomes code. */
export function prose(text: string): Markup {
  return html`${text.split(/`([^`]+)`/).map((part, index) => (index % 2 === 0 ? part : html`<code>${part}</code>`))}`;
}

export const paragraph = (text: string): Markup => html`<p>${prose(text)}</p>`;

/** A note's first line as prose, and any others as quoted output. */
export function note(text: string): Markup {
  const [first = "", ...quoted] = linesOfNote(text);
  return html`${paragraph(first)}${quoted.length > 0 && preformatted(quoted.join("\n"))}`;
}

/** A table that is wider than the window scrolls on its own, so it must be able to take the keyboard's focus. */
function scrolling(label: string, table: Markup): Markup {
  return html`<div class="scrolls" role="region" aria-label="${label}" tabindex="0">${table}</div>`;
}

export function table<Row>(label: string, columns: readonly Column<Row>[], rows: readonly Row[]): Markup {
  const cell = (column: Column<Row>, row: Row): Markup =>
    html`<td class="${column.align} ${column.tone?.(row)}">${column.text(row)}</td>`;
  const heads = columns.map(({ align, title }) => html`<th scope="col" class="${align}">${title}</th>`);
  const body = rows.map(
    (row) =>
      html`<tr>
        ${columns.map((column) => cell(column, row))}
      </tr>`,
  );
  return scrolling(
    label,
    html`<table>
      <thead>
        <tr>
          ${heads}
        </tr>
      </thead>
      <tbody>
        ${body}
      </tbody>
    </table>`,
  );
}
