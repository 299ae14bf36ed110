import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { packageFile } from "../../basics/package-files.js";
import { html, type Markup } from "./markup.js";

const asset = (name: string): string => readFileSync(packageFile("dist", name), "utf8");
const hashOf = (source: string): string => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

/** The page is self-contained, and its Content Security Policy forbids it to fetch anything. */
export function htmlDocument(bundle: "page" | "incident", subject: string, main: Markup): string {
  const [style, script] = [asset(`${bundle}.css`), asset(`${bundle}.js`)];
  const policy = `default-src 'none'; style-src ${hashOf(style)}; script-src ${hashOf(script)}; img-src data:`;
  const head = html`<meta charset="utf-8" />
    <meta http-equiv="Content-Security-Policy" content="${policy}" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <link rel="icon" href="data:," />
    <title>drainlab: ${subject}</title>`;
  const body = html`<header>
      <h1>drainlab <span>${subject}</span></h1>
      <button type="button" id="theme" hidden>Dark</button>
    </header>
    <main>${main}</main>`;
  return [
    '<!doctype html>\n<html lang="en">\n<head>',
    head.source,
    `<style>${style}</style>\n<script>${script}</script>\n</head>\n<body>`,
    body.source,
    "</body>\n</html>\n",
  ].join("\n");
}
