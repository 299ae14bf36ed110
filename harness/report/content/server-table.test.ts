import { describe, expect, test } from "vitest";
import type { TrialResult } from "../../model/result.js";
import type { TuneResult } from "../../tune/result.js";
import { renderMarkdown } from "../markdown.js";
import { renderTerminal } from "../terminal.js";
import { passing, run, stream, usersNginx } from "../testing/results.js";
import { renderTune } from "../tune.js";
import { serverRows } from "./server-table.js";

const NGINX = { id: "nginx", name: "nginx", by: "its process `nginx`" };
const FPM = { id: "php-fpm", name: "php-fpm behind nginx", by: "its process `php-fpm`" };

const lost = (variant: string, server: TrialResult["server"], count: number) =>
  usersNginx({ id: `web/${variant}/rollout`, variant, server, streams: [stream({ ECONNRESET: count })] });
const TRIALS = [lost("a", NGINX, 4), lost("b", FPM, 7), lost("c", NGINX, 5), passing({ server: NGINX })];
const ROWS = [
  ["Server", "On SIGTERM, by default", "Lost", "Fix"],
  ["nginx", "cuts every open request", "9 of 600", "wait, SIGQUIT, keepalive_time"],
  ["php-fpm behind nginx", "cuts every open request", "7 of 300", "wait, SIGQUIT, process_control_timeout"],
];

test.each([false, true])("the terminal sums up each server's failed trials, with verbose %s", (verbose) => {
  const lines = renderTerminal(run(TRIALS), { color: false, verbose }).split("\n");
  expect(lines.map((line) => line.trim().split(/ {2,}/))).toEqual(expect.arrayContaining(ROWS));
});

test("Markdown has the same table", () => {
  const lines = renderMarkdown(run(TRIALS)).replaceAll("\\_", "_").split("\n");
  expect(lines.map((line) => line.split(/ *\| */).slice(1, -1))).toEqual(expect.arrayContaining(ROWS));
});

test.each<[string, TrialResult[]]>([
  ["one server", [lost("a", NGINX, 4), lost("c", NGINX, 5)]],
  ["a second server that passed", [lost("a", NGINX, 4), passing({ server: FPM })]],
  ["a second server that is unknown", [lost("a", NGINX, 4), lost("b", undefined, 1)]],
  ["a second server that only a later release knows", [lost("a", NGINX, 4), lost("b", { ...FPM, id: "new" }, 1)]],
])("there is no table for %s", (_, trials) => {
  expect(serverRows(trials)).toEqual([]);
  expect(renderTerminal(run(trials), { color: false })).not.toContain("On SIGTERM, by default");
});

describe("tune's section on the server", () => {
  function sectionOf(server: TrialResult["server"], ...code: string[]): string | undefined {
    const [finding] = usersNginx().findings;
    const changes = code.map((it) => ({ where: "here", code: it }));
    const before = usersNginx({ server, findings: [{ ...finding, fix: "Mend it.", changes }] });
    const result = { outcome: "fixed", reason: "Done.", patch: null, paths: [], remaining: [], notes: [] };
    const text = renderTune({ ...result, before: before.id, trials: [before] } as TuneResult, [], { color: false });
    return text
      .split("\n\n")
      .find((block) => block.startsWith("The server"))
      ?.replace(/\s+(- )?/g, " ");
  }
  const OF_TUNE = ["lifecycle: { preStop: { sleep: { seconds: 5 } } }", "terminationGracePeriodSeconds: 40"];
  const NAMED = "The server Server: nginx, recognised by its process `nginx`.";

  test("only names a server whose fix is what tune sets", () => {
    expect(sectionOf(NGINX, ...OF_TUNE)).toBe(NAMED);
  });

  test("has a fix that goes beyond that", () => {
    expect(sectionOf(NGINX, ...OF_TUNE, "keepalive_time 2s;")).toBe(
      `${NAMED} Its own fix goes beyond what tune sets. Mend it.`,
    );
  });

  test("is left out for an unknown server", () => {
    expect(sectionOf(undefined, "server.close()")).toBeUndefined();
  });
});
