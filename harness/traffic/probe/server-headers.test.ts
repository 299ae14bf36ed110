import fc from "fast-check";
import { expect, test } from "vitest";
import { serverHeadersIn } from "./server-headers.js";

test("only the headers that name a server are kept, and two values of each", () => {
  const headers = { "x-powered-by": ["Express", "PHP/8", "more"], server: "nginx/1.27", "set-cookie": "session=1" };
  expect(serverHeadersIn(headers)).toEqual(["Server: nginx/1.27", "X-Powered-By: Express", "X-Powered-By: PHP/8"]);
  expect(serverHeadersIn({ server: 5 })).toEqual([]);
});

test("a header cannot end a code span or a line, or steer a terminal", () => {
  expect(serverHeadersIn({ server: "nginx`\x1b[2J\n\x9b" })).toEqual(["Server: nginx??[2J??"]);
});

test("whatever a server sends becomes at most four short lines of plain text", () => {
  const text = fc.oneof(fc.string({ unit: "binary", size: "medium" }), fc.string({ minLength: 55, maxLength: 200 }));
  const value = fc.oneof(text, fc.array(text));
  const check = fc.property(fc.record({ server: value, "x-powered-by": value }), (headers) => {
    const lines = serverHeadersIn(headers);
    expect(lines.length).toBeLessThanOrEqual(4);
    for (const line of lines) expect(line).toMatch(/^(Server|X-Powered-By): [ -_a-~]{0,60}$/);
  });
  fc.assert(check, { seed: 39, numRuns: 100 });
});
