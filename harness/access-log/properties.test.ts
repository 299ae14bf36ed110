import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { forEachLine, MAX_LINE_LENGTH } from "./lines.js";
import { lineReader } from "./read-line.js";
import { CLIENT, FORMATS, lineOf, NGINX_LOG_FORMAT } from "./testing/lines.js";
import { decode } from "./text-chunks.js";
import { shapeOf } from "./unread.js";

fc.configureGlobal({ seed: 38, numRuns: 200 });

const read = lineReader(NGINX_LOG_FORMAT);

const EVERY_FORMAT = [
  ["answered", 200],
  ["answered", 404],
  ["app-error", 500],
  ["app-error", 502],
  ["timed-out", 504],
];
const ENVOY = [...EVERY_FORMAT, ["not-connected", 503], ["dropped", 503], ["abandoned", 0]];
const SHOWN = {
  "ingress-nginx": [...EVERY_FORMAT, ["no-answer", 502]],
  nginx: [...EVERY_FORMAT, ["not-connected", 502], ["dropped", 502]],
  "traefik-json": [
    ...EVERY_FORMAT,
    ["no-answer", 502],
    ["dropped", 502],
    ["dropped-or-abandoned", 200],
    ["abandoned", 499],
  ],
  "traefik-common": [...EVERY_FORMAT, ["no-answer", 502], ["app-error-or-dropped", 500], ["abandoned", 499]],
  envoy: ENVOY,
  istio: ENVOY,
  "envoy-json": ENVOY,
  alb: [...EVERY_FORMAT, ["no-answer", 502], ["dropped", 502]],
};

const address = fc
  .tuple(
    fc.oneof(
      fc.ipV4(),
      fc.ipV6().map((it) => `[${it}]`),
    ),
    fc.integer({ min: 81, max: 65_535 }),
  )
  .map((parts) => parts.join(":"));

function requestIn(format) {
  const attempt = fc
    .tuple(address, fc.constantFrom(...SHOWN[format]), fc.nat(600_000))
    .map(([address, [ending, status], tookMs]) => ({ address, ending, status, tookMs }));
  const attempts = fc.array(attempt, { minLength: 1, maxLength: format.endsWith("nginx") ? 3 : 1 });
  const routed = attempts.map((attempts) => ({ attempts, status: attempts.at(-1).status }));
  const unrouted = fc.constantFrom(
    { attempts: [], status: 503, unrouted: "no-pod" },
    { attempts: [], status: 308, unrouted: "handled" },
  );
  const startMs = fc.integer({ min: 1.5e12, max: 2e12 });
  return fc
    .tuple(startMs, fc.stringMatching(/^[a-z][a-z\d-]{0,20}$/), fc.oneof(routed, routed, unrouted))
    .map(([startMs, service, rest]) => ({ startMs, errorMs: 0, service, ...rest }));
}

const anyLine = fc.oneof(...FORMATS.map((format) => requestIn(format).map((it) => lineOf(format, it))));
/** The end of a real line is the best imitation of later fields. */
const imitation = fc
  .tuple(anyLine, fc.nat(), fc.nat(40))
  .map(([line, from, less]) => line.slice(from % line.length, line.length - less));
const hostile = fc
  .array(fc.oneof(imitation, fc.constantFrom('"', '" "', "\\", " ", ", ")), { maxLength: 4 })
  .map((it) => it.join(""));

describe.each(FORMATS)("%s", (format) => {
  test("a request that is written as a line is read back", () => {
    fc.assert(
      fc.property(requestIn(format), (request) => {
        const reading = read(lineOf(format, request));
        const { startMs, errorMs } = reading.request;
        expect(reading).toEqual({ format, request: { ...request, startMs, errorMs } });
        expect(Math.abs(startMs - request.startMs)).toBeLessThanOrEqual(errorMs + 0.001);
      }),
    );
  });

  test("a client's text changes nothing", () => {
    fc.assert(
      fc.property(requestIn(format), hostile, hostile, (request, query, agent) => {
        // Envoy refuses a path with a space.
        const path = `/?${["envoy", "istio"].includes(format) ? query.replaceAll(" ", "") : query}`;
        const reading = read(lineOf(format, request, { ...CLIENT, path, agent }));
        if (format === "traefik-common" && reading.reason?.includes("imitates")) return;
        expect(reading).toEqual(read(lineOf(format, request)));
      }),
    );
  });

  test("a line that is cut gives its own pods and endings, or no request", () => {
    fc.assert(
      fc.property(requestIn(format), fc.nat(), (request, length) => {
        const line = lineOf(format, request);
        const cut = read(line.slice(0, length % line.length).trim()).request;
        const tries = ({ attempts }) => attempts.map(({ address, ending }) => [address, ending]);
        if (cut) expect(tries(cut)).toEqual(tries(request));
      }),
    );
  });
});

test("any text gives a sound request or a reason, and a shape with no text in it", () => {
  const text = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.json(),
    hostile,
    fc.tuple(anyLine, hostile).map((it) => it.join("")),
  );
  fc.assert(
    fc.property(text, (line) => {
      const { request, reason } = read(line);
      if (request) expect(request.attempts.length === 0).toBe("unrouted" in request);
      else expect(reason).toEqual(expect.any(String));
      expect(shapeOf(line)).toMatch(/^[ -0:-@[-a{-~]{0,70}$/);
    }),
    { numRuns: 1000 },
  );
});

test("the longest line, made of one piece over and over, is read to its end", () => {
  fc.assert(
    fc.property(anyLine, fc.nat(), fc.integer({ min: 1, max: 40 }), fc.boolean(), (line, place, length, hasEnd) => {
      const at = place % line.length;
      const piece = line.slice(at, at + length);
      read(line.slice(0, at) + piece.repeat(MAX_LINE_LENGTH / piece.length) + (hasEnd ? line.slice(at) : ""));
    }),
  );
});

test("where the chunks end changes nothing", async () => {
  const encodings = [
    (text) => Buffer.from(text),
    (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
    (text) => gzipSync(`\uFEFF${text}`),
  ];
  const lines = fc.array(fc.oneof(anyLine, fc.constant("größe 😀")), { maxLength: 4 });
  const sizes = fc.array(fc.integer({ min: 1, max: 50 }), { minLength: 1 });
  await fc.assert(
    fc.asyncProperty(lines, fc.constantFrom(...encodings), sizes, async (written, encode, sizes) => {
      const bytes = encode(written.join("\r\n"));
      async function* chunks() {
        for (let [at, index] = [0, 0]; at < bytes.length; index++)
          yield bytes.subarray(at, (at += sizes[index % sizes.length]));
      }
      const found = [];
      await forEachLine(decode(chunks()), (text) => found.push(text) > 0);
      expect(found).toEqual(written);
    }),
    { numRuns: 60 },
  );
});
