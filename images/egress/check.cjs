// The pods that test whether a network policy is enforced. Each client reports in its termination message.
/* eslint-disable @typescript-eslint/no-require-imports -- it is run by `node -e` */
const { lookup } = require("node:dns").promises;
const { writeFileSync } = require("node:fs");
const { connect, createServer } = require("node:net");
const { setTimeout: sleep } = require("node:timers/promises");

const { role, address, closedPort, openPort, hosts, reportTo } = JSON.parse(process.env.DRAINLAB_CHECK);
const GREETING = "drainlab";
const TRY_MS = 2000;
const PATIENCE_MS = 30_000;
const TIME_TO_CLOSE_MS = 3000;
const MISSES = 3;

// A proxy on the way can accept a connection that leads nowhere, so only the greeting counts.
const reaches = (port) =>
  new Promise((resolve) => {
    const socket = connect({ host: address, port, timeout: TRY_MS });
    socket.on("data", (data) => resolve(String(data) === GREETING));
    socket.on("timeout", () => socket.destroy());
    socket.on("error", () => {}).on("close", () => resolve(false));
  });

async function before() {
  const deadline = performance.now() + PATIENCE_MS;
  while (!(await reaches(closedPort))) {
    if (performance.now() > deadline) return { found: "no-server" };
    await sleep(200);
  }
  const addresses = {};
  for (const host of hosts)
    addresses[host] = (await lookup(host, { all: true }).catch(() => [])).map((found) => found.address);
  return { found: "open", addresses };
}

// A miss counts only if the other port answers, which shows that the server and this pod's network are up.
async function after() {
  const start = performance.now();
  let [misses, wasOpen] = [0, false];
  while (performance.now() - start < PATIENCE_MS) {
    if (await reaches(closedPort)) {
      [misses, wasOpen] = [0, true];
      if (performance.now() - start > TIME_TO_CLOSE_MS) return { found: "open" };
    } else {
      misses = (await reaches(openPort)) ? misses + 1 : 0;
      if (misses === MISSES) return { found: wasOpen ? "closed-late" : "closed" };
    }
    await sleep(100);
  }
  return { found: "no-server" };
}

if (role === "server") {
  for (const port of [closedPort, openPort])
    createServer((socket) => socket.on("error", () => {}).end(GREETING)).listen(port);
  process.on("SIGTERM", () => process.exit(0));
} else {
  void (role === "before" ? before() : after()).then((report) => {
    writeFileSync(reportTo, JSON.stringify(report));
    process.exit(0);
  });
}
