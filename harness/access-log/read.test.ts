import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { InputError } from "../basics/errors.js";
import { CLIENT, FORMATS, lineOf, NGINX_LOG_FORMAT } from "./testing/lines.js";
import { folderWith, readAll, readSaved } from "./testing/read.js";

const AT = Date.parse("2026-03-10T12:00:05.100Z");
const requestAt = (startMs) => ({
  startMs,
  errorMs: 0,
  service: "web",
  status: 200,
  attempts: [{ address: "10.0.0.1:80", ending: "answered", status: 200, tookMs: 2200 }],
});
const LINE = lineOf("ingress-nginx", requestAt(AT));
const KLOG = 'I0310 12:00:01.000001       7 controller.go:1] "Reloading"';
const stamp = (ms) => new Date(ms).toISOString().replace("Z", "000000Z");
const ENDED = stamp(AT + 2200);

async function refusalOf(reading) {
  const error = await reading.catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).not.toMatch(/secret|203\.0/);
  return error.message.replaceAll(/\S*drainlab-logs-\w+\//g, "");
}

describe.each(FORMATS)("a log in the format %s", (format) => {
  const logFormat = format === "nginx" ? NGINX_LOG_FORMAT : undefined;
  const lines = [lineOf(format, requestAt(AT)), KLOG, lineOf(format, requestAt(AT + 1))];
  const text = `${lines.join("\n")}\n`;
  const each = (wrap) => lines.map((line) => `${wrap(line)}\n`).join("");
  const docker = (log) => JSON.stringify({ log, stream: "stdout", time: ENDED });

  async function expectToRead(content, expected) {
    const { requests, summary } = await readSaved(content, logFormat);
    expect(requests).toEqual(expected);
    expect(summary).toMatchObject({
      formats: [format],
      lines: 3,
      requests: 2,
      unread: [{ kind: "message", count: 1 }],
    });
  }

  test.each(
    Object.entries({
      "CRLF and empty lines": text.replaceAll("\n", "\r\n\r\n"),
      "no last line break": text.trim(),
      "a BOM": `\uFEFF${text}`,
      "UTF-16": Buffer.from(`\uFEFF${text}`, "utf16le"),
      "big-endian UTF-16": Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
      "gzip in two members": Buffer.concat([gzipSync(text.slice(0, 50)), gzipSync(text.slice(50))]),
      "kubectl's prefix": each((line) => `[pod/gateway-5d-x2/controller] ${line}`),
      "stern's prefix": each((line) => `gateway-5d-x2 controller ${line}`),
      "stern's colours and namespace": each(
        (line) => `\x1b[32medge\x1b[0m \x1b[32mgw-0\x1b[0m \x1b[36mproxy\x1b[0m ${line}`,
      ),
      "a timestamp that is a minute late": each((line) => `${stamp(AT + 60_000)} ${line}`),
    }),
  )("reads the same with %s", async (_, content) => expectToRead(content, (await readSaved(text, logFormat)).requests));

  test.each(
    Object.entries({
      "kubectl's timestamps": each((line) => `${ENDED} ${line}`),
      "kubectl's prefix and timestamps": each((line) => `[pod/gw-0/proxy] ${ENDED} ${line}`),
      "stern's timestamps": each((line) => `gw-0 proxy 2026-03-10T21:00:07.300000000+09:00 ${line}`),
      "a CRI file": each((line) => `${ENDED} stdout P ${line.slice(0, 30)}\n${ENDED} stdout F ${line.slice(30)}`),
      "Docker's file": each((line) => `${docker(line.slice(0, 30))}\n${docker(`${line.slice(30)}\n`)}`),
    }),
  )("has exact times with %s", (_, content) =>
    expectToRead(content, [requestAt(AT), requestAt(expect.closeTo(AT, -1))]),
  );
});

test("counts the gateways' own messages, however many come first", async () => {
  const messages = [
    "-".repeat(79),
    "NGINX Ingress controller",
    "  Release:       v1.0.0",
    "  nginx version: nginx/1.0.0",
    `2026/03/10 12:00:01 [error] 31#31: *7 connect() failed, client: ${CLIENT.address}, request: "GET ${CLIENT.path}"`,
    "[192.0.2.1] [10/Mar/2026:12:00:01 +0000] TCP 200 10 20 0.001",
    "\x1b[90m2026-03-10T12:00:01Z\x1b[0m \x1b[32mINF\x1b[0m Starting",
    'time="2026-03-10T12:00:01Z" level=info msg="Starting"',
    '{"level":"warn","time":"2026-03-10T12:00:01Z","message":"Starting"}',
    "[2026-03-10 12:00:01.000][1][warning][config] [a.cc:1] closed",
    "2026-03-10T12:00:01.000000Z\tinfo\tready",
    'Defaulted container "controller" out of: controller, init (init)',
    "+ gw-0 › proxy",
    ...Array(2000).fill(KLOG),
  ];
  const { summary } = await readSaved([...messages, LINE].join("\n"));
  expect(summary).toMatchObject({ lines: messages.length + 1, requests: 1 });
  expect(summary.unread.filter(({ kind }) => kind !== "message")).toEqual([]);
  expect(JSON.stringify(summary)).not.toMatch(/secret|203\.0/);
});

test("shows unknown lines by their place and shape", async () => {
  const { summary } = await readSaved(
    [LINE, "", ...Array(4).fill("Zoë\x07 名前=4711 ٤٢"), LINE.slice(0, 70)].join("\n"),
  );
  const [file] = summary.files;
  expect(summary.unread).toEqual([
    {
      kind: "unknown",
      reason: "it is in no format that drainlab knows",
      count: 4,
      examples: [3, 4, 5].map((line) => ({ file, line, shape: "a a=0 0" })),
    },
    {
      kind: "unknown",
      reason: expect.stringContaining("cut short"),
      count: 1,
      examples: [{ file, line: 7, shape: '0.0.0.0 - - [0/a/0:0:0:0 +0] "a /a?a=a' }],
    },
  ]);
});

test("reads a folder's files in order and once, and counts those that are no logs", async () => {
  const folder = folderWith({
    "2026/03/b.log.gz": gzipSync(lineOf("alb", requestAt(AT + 1))),
    "2026/03/a.log": lineOf("envoy", requestAt(AT)),
    ".hidden/c.log": LINE,
    "empty.log": "",
    "events.json": JSON.stringify({ items: ["x".repeat(70_000)] }),
    "idle.log": KLOG,
    "pods.yaml": "kind: List\nitems: []\n",
  });
  symlinkSync(folder, join(folder, "loop"));
  const { requests, summary } = await readAll([folder, `${folder}/2026/../2026/03/a.log`, join(folder, "idle.log")]);
  expect(requests.map(({ startMs }) => startMs)).toEqual([AT, AT + 1]);
  expect(summary).toMatchObject({ formats: ["envoy", "alb"], lines: 6, files: { length: 3 } });
  expect(summary.unread[0]).toMatchObject({
    reason: "the start of a file that is no access log",
    examples: { length: 2 },
  });
});

function onStdin(chunks) {
  const spy = vi.spyOn(process, "stdin", "get").mockReturnValue(Readable.from(chunks));
  onTestFinished(() => spy.mockRestore());
  return readAll(["-", "-"]);
}

test("reads gzip from stdin", async () => {
  expect((await onStdin([gzipSync(LINE)])).summary).toMatchObject({ files: ["<stdin>"], requests: 1 });
});

describe("refuses", () => {
  test.each([
    ["an empty file", "\n", "access.log: it is empty"],
    ["a zip file", Buffer.from("PK\x03\x04\0\0secret\n"), "access.log: it is not text"],
    ["YAML", "kind: secret\n", 'access.log:1  no request is in its 1 line; this one, shaped "a: a", was not read'],
    ["an app's log", '{"level":30,"msg":"secret"}\n', "JSON that lacks the fields"],
    ["only messages", KLOG, "is the gateway's access log switched on?"],
    ["the combined format", LINE.replace(/ 310 .*/, ""), /^access.log:1 .*lacks the pod's address.*--log-format/],
    ["a long line", `${LINE}\n${"x".repeat(65_537)}\n`, "access.log:2  the line is longer than the limit of 64 KiB"],
    [
      "a gzip file that is cut",
      gzipSync(`${LINE}\n`.repeat(9)).subarray(0, -9),
      "access.log: the gzip file is cut short",
    ],
    ["a gzip file with text after it", Buffer.concat([gzipSync(LINE), Buffer.from(LINE)]), "cut short or damaged"],
  ])("%s", async (_, content, message) => expect(await refusalOf(readSaved(content))).toMatch(message));

  test.each([
    ["text\n".repeat(99), "no request is in its first 1,000 lines"],
    ["text".repeat(99), "<stdin>:1  the line is longer"],
    [Buffer.alloc(999), "it is not text"],
    [gzipSync("x".repeat(1e6)), "<stdin>:1  the line is longer"],
    [`${ENDED} stdout P text\n`.repeat(99), "the line is longer"],
  ])("input without an end (%#)", async (chunk, message) => {
    function* forever() {
      for (;;) yield Buffer.from(chunk);
    }
    expect(await refusalOf(onStdin(forever()))).toContain(message);
  });

  test("a log that --log-format does not match", async () => {
    expect(await refusalOf(readSaved("a b\n", NGINX_LOG_FORMAT))).toMatch(
      /^access.log:1 .*does not match --log-format$/,
    );
  });

  test("missing files, all at once", async () => {
    const folder = folderWith({});
    const missing = readAll([join(folder, "a"), join(folder, "b")]);
    expect(await refusalOf(missing)).toBe("a: there is no such file\nb: there is no such file");
    expect(await refusalOf(readAll([folder]))).toContain("the folder has no files");
  });

  test("a folder with no request", async () => {
    expect(await refusalOf(readAll([folderWith({ a: "", b: "kind: List" })]))).toMatch(/^a: it is empty\nb:1 /);
  });
});
