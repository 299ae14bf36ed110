/** The docs as a user has them: in the packed tarball, installed in an empty project. */
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import GithubSlugger from "github-slugger";
import { marked, type Token } from "marked";
import { afterAll, beforeAll, expect, test } from "vitest";
import { packageFile } from "../harness/basics/package-files.js";

const project = mkdtempSync(join(tmpdir(), "drainlab-project-"));
const installed = join(project, "node_modules/drainlab");
const pages = new Map<string, Token[]>();

beforeAll(async () => {
  // npm runs `prepare` even with --ignore-scripts, and a build would rewrite dist/ under the other tests.
  const quiet = ["--script-shell", "true"];
  const { stdout } = await execa("npm", ["pack", "--json", "--pack-destination", project, ...quiet], {
    cwd: packageFile(),
  });
  mkdirSync(installed, { recursive: true });
  await execa("tar", ["-xf", join(project, JSON.parse(stdout)[0].filename), "--strip-components=1", "-C", installed]);

  // The declared dependencies come from the checkout, so that nothing is downloaded.
  const { dependencies, bin } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
  const link = (name: string, target: string) => {
    mkdirSync(dirname(join(project, "node_modules", name)), { recursive: true });
    symlinkSync(target, join(project, "node_modules", name));
  };
  for (const name of Object.keys(dependencies)) link(name, packageFile("node_modules", name));
  link(".bin/drainlab", join(installed, bin.drainlab));

  for (const file of readdirSync(installed, { recursive: true, encoding: "utf8" }).filter((it) => it.endsWith(".md"))) {
    const tokens: Token[] = [];
    marked.walkTokens(marked.lexer(readFileSync(join(installed, file), "utf8")), (token) => void tokens.push(token));
    pages.set(file, tokens);
  }
}, 60_000);

afterAll(() => rmSync(project, { recursive: true }));

function anchorsOf(page: string) {
  const slugger = new GithubSlugger();
  return (pages.get(page) ?? []).flatMap((token) => (token.type === "heading" ? slugger.slug(token.text) : []));
}

const linksOf = (page: string) =>
  (pages.get(page) ?? []).flatMap((token) =>
    (token.type === "link" || token.type === "image") && !/^https?:/.test(token.href) ? [token.href as string] : [],
  );

/** The lines of a page's shell examples, less their comments. */
const commandsOf = (page: string) =>
  (pages.get(page) ?? [])
    .flatMap((token) => (token.type === "code" && token.lang === "sh" ? token.text.split(/(?<!\\)\n/) : []))
    .map((line: string) => line.replace(/(^|\s+)#.*/, ""))
    .filter(Boolean);

const inProject = (command: string) =>
  execa(command.replace("npx drainlab", "drainlab"), {
    shell: true,
    cwd: project,
    preferLocal: true,
    localDir: project,
    stdin: "ignore",
    reject: false,
  });

test("every link leads to a file of the package, and to a heading that it has", () => {
  const broken = [...pages.keys()].flatMap((page) =>
    linksOf(page).flatMap((link) => {
      const [path, anchor] = link.split("#");
      const target = path ? join(dirname(page), path) : page;
      const isThere = existsSync(join(installed, target)) && (!anchor || anchorsOf(target).includes(anchor));
      return isThere ? [] : `${page}: ${link}`;
    }),
  );
  expect(linksOf("README.md")).toContain("docs/tutorial.md");
  expect(broken).toEqual([]);
});

test("the README leads to every page", () => {
  const listed = linksOf("README.md").map((link) => link.split("#")[0]);
  expect([...pages.keys()].filter((page) => page !== "README.md" && !listed.includes(page))).toEqual([]);
});

test("every file that the docs take from node_modules/drainlab is there", () => {
  const text = [...pages.keys()].map((page) => readFileSync(join(installed, page), "utf8")).join("\n");
  const paths = text.match(/node_modules\/drainlab\/[\w./-]*\w/g) ?? [];
  expect(paths.length).toBeGreaterThan(3);
  expect(paths.filter((path) => !existsSync(join(project, path)))).toEqual([]);
});

test("every drainlab command of the docs has only flags that its help names", async () => {
  const calls = [...pages.keys()].flatMap(commandsOf).flatMap((line) => {
    const [, command, rest] = /\bdrainlab ((?:cluster )?[a-z]+)(.*?)(?: -- |\||&&|;|$)/s.exec(line) ?? [];
    return command ? { line, command, flags: rest.match(/(?<=\s)--?[a-zA-Z][\w-]*/g) ?? [] } : [];
  });
  expect(calls.length).toBeGreaterThan(30);
  for (const command of new Set(calls.map((call) => call.command))) {
    const { stdout } = await inProject(`drainlab ${command} --help`);
    expect(stdout).toContain(`Usage: drainlab ${command} `);
    for (const { line, flags } of calls.filter((call) => call.command === command))
      expect(stdout.split(/[\s,]+/), line).toEqual(expect.arrayContaining(flags));
  }
});

test.each(["docs/tutorial.md", "docs/incidents.md"])(
  "the commands of %s run, as far as they can with no cluster",
  async (page) => {
    const commands = commandsOf(page).filter((line) => /^cp |drainlab (run|verify|lint)/.test(line));
    expect(commands.length).toBeGreaterThan(3);
    for (const line of commands) {
      const { exitCode, stderr } = await inProject(line.replace(/drainlab (run|verify)/, "$& --dry-run"));
      expect(exitCode, `${line}\n${stderr}`).toBe(0);
    }
  },
);
