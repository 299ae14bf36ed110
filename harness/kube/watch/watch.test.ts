import { KubeConfig } from "@kubernetes/client-node";
import { expect, onTestFinished, test, vi } from "vitest";
import { serveApi } from "../../testing/api-server.js";
import { apiOf } from "../api.js";
import { watchObjects } from "./watch.js";

const pod = (uid: string, resourceVersion: string) => ({ metadata: { uid, resourceVersion } });
const line = (type: string, object: object) => `${JSON.stringify({ type, object })}\n`;
const GONE = { kind: "Status", code: 410, message: "too old resource version" };

/** The server lists `a` and `b`, refuses to go on from there, then lists `after`, and then adds `z`. */
async function watchThrough(refuse, after: object[]) {
  const lists = [[pod("a", "1"), pod("b", "1")], after];
  const { kubeconfig } = await serveApi((request, response) => {
    const query = new URLSearchParams(request.url.split("?")[1]);
    if (!query.has("watch"))
      response.end(
        JSON.stringify({ metadata: { resourceVersion: lists.length === 2 ? "1" : "9" }, items: lists.shift() }),
      );
    else if (query.get("resourceVersion") === "1") refuse(response);
    else response.write(line("ADDED", pod("z", "10")));
  });
  const config = new KubeConfig();
  config.loadFromFile(kubeconfig);
  config.setCurrentContext("mock");
  const ended = new AbortController();
  onTestFinished(() => ended.abort());
  const [changes, gaps, sights] = [[], [], []];
  const watcher = {
    onChange: ({ metadata }, gone) => changes.push(`${gone ? "-" : "+"}${metadata.uid}`),
    isUrgent: ({ metadata }) => metadata.uid !== "z",
    onGap: (detail) => gaps.push(detail),
    onRecovered: (missed) => sights.push(missed),
  };
  await watchObjects(apiOf(config), "/api/v1/pods", watcher, ended.signal);
  await vi.waitUntil(() => changes.includes("+z") && sights.length > 0, { timeout: 20_000 });
  return { changes: changes.slice(2), gaps };
}

const asEvent = (response) => response.end(line("ERROR", GONE));
const asStatus = (response) => response.writeHead(410).end(JSON.stringify(GONE));

test("after a 410 it lists again, passes on what differs, reports the gap and goes on", async () => {
  expect(await watchThrough(asEvent, [pod("b", "5"), pod("c", "6")])).toEqual({
    changes: ["+b", "+c", "-a", "+z"],
    gaps: [expect.stringMatching(/410.*too old resource version.*missed changes/)],
  });
});

test("a 410 after which nothing differs is no gap", async () => {
  expect(await watchThrough(asStatus, [pod("a", "1"), pod("b", "1")])).toEqual({ changes: ["+z"], gaps: [] });
});
