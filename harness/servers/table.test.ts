/** A fix is printed as it was measured: each of its lines is in the server's fixed scenario. */
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { packageFile } from "../basics/package-files.js";
import { BEHIND_SECONDS, hookEndOf } from "./hook.js";
import { LEAST_DRAIN_SECONDS, USUAL_REQUEST_SECONDS } from "./server.js";
import { SERVER_IDS, SERVERS, type ServerId } from "./table.js";

const WAIT_SECONDS = 5;
const SOURCES: Partial<Record<ServerId, string>> = { go: "apps/servers/go/fixed.go", aspnet: "apps/aspnet/Program.cs" };

/** These are printed only for a server that was set to keep connections alive, or that cut a request after 30 s. */
const NOT_MEASURED: Partial<Record<ServerId, string[]>> = {
  gunicorn: ["--graceful-timeout=30", "--keep-alive=0"],
  aspnet: ["builder.Services.Configure<HostOptions>(host => host.ShutdownTimeout = TimeSpan.FromSeconds(30));"],
};

const read = (path: string): string => readFileSync(packageFile(path), "utf8");
const fixOf = (id: ServerId): string => read(`scenarios/servers/fixes/${id}.yaml`);
const linesOf = (text = ""): string[] => text.split("\n").flatMap((line) => line.trim() || []);

test.each(SERVER_IDS)("the code for %s is in its scenario", (id) => {
  const { drain, keepAlive } = SERVERS[id];
  const measured = [fixOf(id), ...(SOURCES[id] ? [read(SOURCES[id])] : [])].flatMap(linesOf);
  const printed = [drain?.(LEAST_DRAIN_SECONDS, USUAL_REQUEST_SECONDS).code, keepAlive?.code].flatMap((code) =>
    linesOf(code),
  );
  expect(printed.filter((line) => !measured.includes(line))).toEqual(NOT_MEASURED[id] ?? []);
});

test.each(SERVER_IDS)("the hook for %s is that of its scenario", (id) => {
  const { containers } = parseAllDocuments(fixOf(id))[0].toJS().spec.template.spec;
  const seconds = WAIT_SECONDS + (containers.length > 1 ? BEHIND_SECONDS : 0);
  const end = hookEndOf(SERVERS[id], { signal: true, keepAlive: true });
  expect(containers.at(-1).lifecycle.preStop).toEqual(
    end ? { exec: { command: ["sh", "-c", `sleep ${seconds}; ${end.script}`] } } : { sleep: { seconds } },
  );
});

test.each([
  ["apache", 3, "touch /tmp/stopping; sleep 6; kill -WINCH 1"],
  ["apache", 20, "touch /tmp/stopping; sleep 23; kill -WINCH 1"],
  ["next", 20, "touch /tmp/stopping; sleep 23"],
  ["nginx", 3, "kill -QUIT 1"],
  ["nginx", 20, "sleep 17; kill -QUIT 1"],
  ["haproxy", 20, "kill -USR1 1"],
])("the hook for %s lets a connection be used again after a request of %i s", (id, seconds, script) => {
  const end = hookEndOf(SERVERS[id], { signal: true, keepAlive: true }, seconds);
  expect(end.script.split("; while")[0]).toBe(script);
});

test("so does the code for Go and Express", () => {
  expect(SERVERS.go.drain(60, 20).code).toContain("time.Sleep(23 * time.Second)");
  expect(SERVERS.express.drain(60, 20).code).toContain("process.exit(0)), 23000)");
});
