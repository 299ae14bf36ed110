import { createServer } from "node:http";
import { expect, test } from "vitest";
import { listen, openStream, userRequest } from "../../../testing/loopback.js";

const SSE = { protocol: "sse" };
const events = (...ids: number[]) => ids.map((id) => `id: ${id}\ndata: x\n\n`).join("");

function serve(text: string, end = (response) => response.end(), seen = []) {
  return listen(
    createServer((request, response) => {
      seen.push(request.headers["last-event-id"]);
      response.writeHead(200, { "content-type": "text/event-stream; charset=utf-8" }).write(text, () => end(response));
    }),
  );
}

test.each([
  ["a clean end", "END", events(1), {}],
  ["an end after a comment", "END", ": ping\n", {}],
  ["an end in the middle of an event", "TRUNCATED", "data: half\n", {}],
  ["an end with no last event", "NO_LAST_EVENT", events(1), { lastEvent: "[DONE]" }],
  ["a last event, by its data", "ok", "data: [DONE]\n\n", { lastEvent: "[DONE]" }],
  ["a last event, by its name", "ok", "event: done\r\ndata: {}\r\n\r\n", { lastEvent: "done" }],
  ["an unfinished last event", "TRUNCATED", "data: [DONE]", { lastEvent: "[DONE]" }],
  ["a gap where none is promised", "END", events(1, 5), {}],
  ["a gap where the stream resumes", "ID_GAP", events(1, 5), { resumes: true }],
  ["an event with no id after one with an id", "END", `${events(1)}data: y\n\n${events(2)}`, { resumes: true }],
  ["ids that do not count", "NO_ID", "id: abc\ndata: x\n\n", { resumes: true }],
  ["no ids", "NO_ID", "data: x\n\n", { resumes: true }],
])("%s is %s", async (_, ending, text, rules) => {
  expect(await openStream({ ...SSE, ...rules }, await serve(text)).ended).toBe(ending);
});

test("a connection that closes in the answer is a cut", async () => {
  expect(await openStream(SSE, await serve(events(1), ({ socket }) => socket.end())).ended).toBe("TRUNCATED");
});

test("silence is a loss where the user limits it", async () => {
  expect(await openStream({ ...SSE, silenceSeconds: 0.2 }, await serve(events(1), () => undefined)).ended).toBe(
    "SILENCE",
  );
});

test.each([
  [[8, 9], "END", [0], "9"],
  [[6, 7, 8], "END", [2], "8"],
  [[9, 10], "ID_GAP", [], undefined],
  [[1, 2], "END", [], "7"],
])("after Last-Event-ID 7, the ids %j end as %s, with the repeats %j", async (ids, ending, repeats, lastEventId) => {
  const seen = [];
  const origin = await serve(events(...ids), undefined, seen);
  const stream = openStream({ ...SSE, resumes: true }, origin, userRequest(), { lastEventId: "7" });
  expect([await stream.ended, stream.resumed, seen, stream.memory.lastEventId]).toEqual([
    ending,
    repeats,
    ["7"],
    lastEventId,
  ]);
});

test("another type or status is no stream", async () => {
  const origin = await listen(createServer(({ url }, response) => response.writeHead(Number(url.slice(1))).end()));
  const ends = ["/200", "/204", "/503"].map((path) => openStream(SSE, origin, userRequest({ path })).ended);
  expect(await Promise.all(ends)).toEqual(["WRONG_CONTENT_TYPE", "204", "503"]);
});
