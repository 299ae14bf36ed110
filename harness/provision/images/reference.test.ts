import fc from "fast-check";
import { expect, test } from "vitest";
import { fullNameOf } from "./reference.js";

const DIGEST = `sha256:${"ab".repeat(32)}`;

test.each([
  ["nginx", "docker.io/library/nginx:latest"],
  ["nginx:1.27", "docker.io/library/nginx:1.27"],
  ["nginx:5000", "docker.io/library/nginx:5000"],
  ["team/app", "docker.io/team/app:latest"],
  ["docker.io/nginx", "docker.io/library/nginx:latest"],
  ["index.docker.io/team/app:v1", "docker.io/team/app:v1"],
  ["localhost/app", "localhost/app:latest"],
  ["localhost:5000/app", "localhost:5000/app:latest"],
  ["mirror:5000/a/b/c_d__e--f.g:V_1", "mirror:5000/a/b/c_d__e--f.g:V_1"],
  ["10.0.0.1/app", "10.0.0.1/app:latest"],
  [`registry.example/app:1@${DIGEST}`, `registry.example/app@${DIGEST}`],
  [`nginx@${DIGEST}`, `docker.io/library/nginx@${DIGEST}`],
])("a node looks for %s as %s", (reference, name) => {
  expect(fullNameOf(reference)).toBe(name);
});

test.each([
  "",
  "--all-tags",
  "App",
  "app:",
  "a b",
  "app:${TAG}",
  "https://registry.example/app",
  "a/".repeat(5000) + "!",
])("reference %# is not valid", (reference) => expect(fullNameOf(reference)).toBeUndefined());

test("a full name is its own full name, and never looks like a flag", () => {
  const pieces = fc.array(
    fc.constantFrom("a", "b1", "/", ":", ".", "-", "_", "5000", "localhost", "docker.io", `@${DIGEST}`),
  );
  const property = fc.property(pieces, (parts) => {
    const name = fullNameOf(parts.join(""));
    if (name === undefined) return;
    expect(fullNameOf(name)).toBe(name);
    expect(name).toMatch(/^\w/);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
