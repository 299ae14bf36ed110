import { expect, test } from "vitest";
import { connectionOf } from "./connections.js";

const line = (time) =>
  `[${time}]\t    [NEW] tcp      6 120 SYN_SENT src=10.244.0.9 dst=10.96.7.113 sport=38232 dport=80 [UNREPLIED] ` +
  "src=10.244.2.5 dst=10.244.0.9 sport=8080 dport=38232";

test.each([
  ["1798261101.864127", 1798261101_864],
  ["1798261101.064127", 1798261101_064],
  ["1798261101.64127 ", 1798261101_064],
])("reads which pod a connection at %s was sent to", (time, atMs) => {
  expect(connectionOf(line(time))).toEqual({ service: "10.96.7.113:80", port: 38232, address: "10.244.2.5", atMs });
});

test("ignores a line that was cut off", () => {
  expect(connectionOf(line("1.1").slice(0, -45))).toBeUndefined();
});
