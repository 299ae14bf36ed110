import fc from "fast-check";
import { expect, test } from "vitest";
import { scriptOf } from "./lint/shell.js";
import { changedLists, servesBeforeLast, withArgs, withExec } from "./start-words.js";

const sh = (script: string) => ["sh", "-c", script];

test("exec goes before the last program, and nothing else changes", () => {
  const before = fc.constantFrom("", "migrate && ", "set -e\n# start node\n", "echo 'a; node x';", "agent & ");
  const variables = fc.constantFrom("", "A=1 ", 'A="b c" B=node ');
  const program = fc.constantFrom("node x", '"$BIN" node', "node 'a && b'", "node \\\n  x", "node x > log");
  const end = fc.constantFrom("", "\n", ";", " # node x");
  const check = fc.property(before, variables, program, end, (a, b, c, d) => {
    const mended = sh(`${a}${b}exec ${c}${d}`);
    expect(withExec(sh(a + b + c + d))).toEqual(mended);
    expect(withExec(mended)).toEqual(mended);
  });
  fc.assert(check, { seed: 39, numRuns: 150 });
});

test.each(["node x | tee log", "node x &", "node x & wait", "while true; do node x; done", ""])(
  "the script `%s` has no last program to change",
  (script) => expect([withExec(sh(script)), withArgs(sh(script), ["-t"])]).toEqual([undefined, undefined]),
);

test.each([
  "node x; echo stopped",
  "nginx && /usr/bin/tail -f log",
  "node x & sleep infinity",
  "migrate && poetry run gunicorn shop:app; ./leave.sh",
  "python -m uvicorn shop:app\npython leave.py",
  "nginx -g 'daemon off;'; /leave",
])("the last program of `%s` is not the server, and is not changed", (script) =>
  expect([withExec(sh(script)), withArgs(sh(script), ["-t"])]).toEqual([undefined, undefined]),
);

test.each([
  ["gunicorn --check-config shop:app && ", "./start.sh"],
  ["gunicorn --daemon shop:app; ", "nginx"],
  ["gunicorn shop:app & ", "./proxy"],
  ["nginx; ", "node x"],
  ["uvicorn old:app || ", "uvicorn new:app"],
])("after `%s`, `%s` may be the server", (before, last) => {
  expect(withExec(sh(before + last))).toEqual(sh(`${before}exec ${last}`));
});

test.each([
  ["node /app/server.js; ./leave.sh", ["node server.js"], true],
  ["./serve.py; ./leave.sh", ["python3 serve.py"], true],
  ["node migrate.js; ./start.sh", ["node server.js"], false],
  ["nginx; ./start.sh", ["nginx", "sh start.sh"], false],
  ["agent & ./start.sh", ["agent", "shop"], false],
  ['"$PREPARE"; ./start.sh', ["?"], false],
  ["shop; ./leave.sh", [], false],
])("`%s` with the processes %j serves before its last command: %s", (script, programs, expected) => {
  expect(servesBeforeLast(sh(script), ["sh -c", ...programs])).toBe(expected);
});

test("arguments reach the program of a script as they are, and only once", () => {
  const word = fc.string({ unit: fc.constantFrom(..."ab-= ;'\""), minLength: 1, maxLength: 5 });
  const check = fc.property(fc.array(word, { minLength: 1, maxLength: 3 }), (args) => {
    const longer = withArgs(sh("cd /srv && exec serve\n"), args);
    expect(scriptOf(longer).at(-1).words).toEqual(["exec", "serve", ...args]);
    expect(withArgs(longer, args)).toEqual(longer);
  });
  fc.assert(check, { seed: 39, numRuns: 60 });
});

test.each([
  [1, { args: ["x", "-t"] }],
  [0, { args: ["serve", "x", "-t"] }],
  [2, { command: ["serve", "x", "-t"] }],
])("with args from word %i, an added word changes one list", (argsFrom, lists) => {
  expect(changedLists(["serve", "x"], argsFrom, ["serve", "x", "-t"])).toEqual(lists);
});

test.each(['eval "$START"', "source start.sh", ". ./start.sh", "node x; cd /", "node x; exec > log"])(
  "`%s` ends with a command of the shell itself, which exec cannot run",
  (script) => expect([withExec(sh(script)), withArgs(sh(script), ["-t"])]).toEqual([undefined, undefined]),
);
