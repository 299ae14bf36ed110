/** The harness's part in a trial's traffic, without the cluster: it commands a probe on loopback, and records what that saw. */
import { connect } from "node:net";
import { sleep, waitFor } from "../../harness/basics/wait.js";
import { LIMITS } from "../../harness/input/limits.js";
import type { Connection } from "../../harness/model/trial.js";
import { createRecordWriter } from "../../harness/record/writer.js";
import { channelOver } from "../../harness/traffic/control/channel.js";
import { createCollector, PULL_EVERY_MS } from "../../harness/traffic/control/collector.js";
import { createProbes } from "../../harness/traffic/control/probes.js";
import { checkPort } from "../../harness/traffic/probe/listeners.js";

const [folder = "", controlPort, port, connection, rate, seconds] = process.argv.slice(2);

await waitFor(async () => (await checkPort("127.0.0.1", Number(controlPort))) === "open", { timeoutMs: 10_000 });
const socket = connect({ host: "127.0.0.1", port: Number(controlPort), noDelay: true });
const writer = createRecordWriter(folder);
const probes = createProbes(writer.recorder("."));
const line = {
  fromProbe: socket,
  send: (text: string) => void socket.write(text),
  cut: new Promise<string>((resolve) => socket.on("close", () => resolve("its connection closed"))),
  hangUp: () => void socket.end(),
};
const route = { connect: () => Promise.resolve(line), mayBeThere: () => Promise.resolve(false) };
await probes.add(await channelOver(route), "loopback");

const subjects = Array.from({ length: Number(rate) / LIMITS.rate.max }, (_, index) => `t${index + 1}`);
const collector = createCollector(probes, new Map(subjects.map((subject) => [subject, writer.recorder(subject)])));
for (const subject of subjects) {
  await probes.callAll("start", {
    subject,
    repeat: 1,
    service: `127.0.0.1:${port}`,
    replicas: 2,
    rate: LIMITS.rate.max,
    holds: false,
    streams: [{ via: "service", connection: connection as Connection }],
    requests: [{ method: "GET", path: "/", headers: {}, workMs: 0, slow: false }],
  });
  await probes.callAll("enter", subject, "baseline");
}
for (const endMs = performance.now() + Number(seconds) * 1000; performance.now() < endMs; await collector.pull())
  await sleep(PULL_EVERY_MS);
await Promise.all(subjects.map((subject) => probes.callAll("stop", subject)));
await collector.pull();
probes.close();
