import fc from "fast-check";
import { quote } from "shell-quote";
import { expect, test } from "vitest";
import { SEEDED } from "../testing/awkward-text.js";
import { failing, usersNginx } from "../testing/results.js";
import { patchCommand, patchNotes, pid1Of } from "./server-notes.js";

test.each([
  ["/usr/local/bin/python3 /usr/local/bin/gunicorn app:app", "python3 gunicorn app:app"],
  ["php-fpm: master process (/usr/local/etc/php-fpm.conf)", "php-fpm: master process (php-fpm.conf)"],
  ["/bin/sh -c \x1b[2Jnode\nsrc/server.js", "sh -c node src/server.js"],
  ["", undefined],
  [undefined, undefined],
])("the PID 1 %j is shown as %j", (pid1, shown) => {
  expect(pid1Of(usersNginx({ pid1 }))).toBe(shown);
});

test("a sample app's PID 1 is its setting", () => {
  expect(pid1Of(failing())).toBe("shell");
});

test("a patch comes with its place and the command that tries it", () => {
  expect(patchNotes(usersNginx(), "my reports/")).toEqual([
    "Patch: my reports/patch.yaml has the changes to the manifests. Try it:\n" +
      "npx drainlab verify -f k8s --disruption rollout --patch 'my reports/patch.yaml'",
  ]);
  expect(patchNotes(usersNginx())[0]).toMatch(/^Patch: patch.yaml, in the run's folder,[^]* RUN_DIR\/patch.yaml$/);
});

test("a patch that is not enough says so", () => {
  const patch = { ...usersNginx().patch!, isEnough: false };
  expect(patchNotes(usersNginx({ patch }))[0]).toContain("It is not enough alone");
});

test("the user's own patch stays only under the patch that was made for it", () => {
  const property = fc.property(fc.string({ minLength: 1 }), (own) => {
    const command = `npx drainlab verify -f k8s ${quote(["--patch", own])} --repeat 1`;
    expect(patchCommand(usersNginx({ command }), "p")).toBe("npx drainlab verify -f k8s --repeat 1 --patch p");
    expect(patchCommand(usersNginx({ command, patch: { ...usersNginx().patch!, goesOnTop: true } }), "p")).toBe(
      `${command} --patch p`,
    );
  });
  fc.assert(property, SEEDED);
});

test("the patch of a scenario's trial is tried with verify", () => {
  expect(patchCommand(usersNginx({ command: failing().command }), "p")).toBe(
    "npx drainlab verify -f MANIFESTS --patch p",
  );
});
