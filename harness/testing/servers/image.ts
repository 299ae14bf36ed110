import { copyFile, mkdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { NEVER } from "../../basics/wait.js";
import { cachedBuild } from "../../cluster/host/cache.js";
import { runCommand } from "../../cluster/host/command.js";
import { drainlabHome } from "../../cluster/host/context.js";
import { bootstrapDebian, systemPath } from "../../provision/host/debian.js";
import { installFromCondaForge } from "../../provision/host/requirements.js";
import { archiveFolder } from "../../provision/node-image/image-archive.js";

const PACKAGES = ["base-files", "dash", "bash", "coreutils", "haproxy", "lighttpd"];

export const serverFile = (name: string) => join(import.meta.dirname, name);

/** The archive of an image with servers that we did not write. */
export async function debianServers() {
  const built = await cachedBuild(drainlabHome(), { kind: "test-servers", inputs: PACKAGES }, async (folder) => {
    const root = join(folder, "root");
    await bootstrapDebian(root, "extract", PACKAGES, NEVER);
    await archiveFolder(root, { name: "localhost/debian-servers:test" }, join(folder, "image.tar"), NEVER);
    await rm(root, { recursive: true });
  });
  return join(built, "image.tar");
}

const WEB_PACKAGES = ["base-files", "base-passwd", "nginx", "gunicorn", "python3-uvicorn"];
const STOP_SIGNALS = ["SIGTERM", "SIGQUIT"];

/** The archives of `localhost/web-servers:sigterm` and `:sigquit`, which hold nginx, gunicorn, uvicorn and `/go-server`. */
export async function webServers() {
  const source = serverFile("main.go");
  const inputs = [WEB_PACKAGES, await readFile(source, "utf8")];
  const built = await cachedBuild(drainlabHome(), { kind: "test-web-servers", inputs }, async (folder) => {
    const [work, root] = [join(folder, "work"), join(folder, "work/root")];
    await mkdir(work);
    await bootstrapDebian(root, "extract", WEB_PACKAGES, NEVER);
    await installFromCondaForge(join(work, "conda"), ["go-nocgo"], NEVER);
    const env = { HOME: work, CGO_ENABLED: "0", GOTOOLCHAIN: "local", GOTELEMETRY: "off" };
    await runCommand(join(work, "conda/bin/go"), ["build", "-o", join(root, "go-server"), source], {
      env,
      timeoutMs: 600_000,
    });
    // With no compiled modules, every start of a pod would compile them again.
    await runCommand("chroot", [root, "/usr/bin/python3", "-m", "compileall", "-q", "/usr/lib"], {
      env: { PATH: systemPath() },
      timeoutMs: 600_000,
    });
    for (const stopSignal of STOP_SIGNALS) {
      const name = `localhost/web-servers:${stopSignal.toLowerCase()}`;
      await archiveFolder(root, { name, stopSignal }, join(folder, `${stopSignal}.tar`), NEVER);
    }
    await rm(work, { recursive: true });
  });
  return STOP_SIGNALS.map((stopSignal) => join(built, `${stopSignal}.tar`));
}

const STREAM_PACKAGES = [
  ...["base-files", "base-passwd", "coreutils", "etcd-server", "redis-server"],
  ...["uvicorn", "wsproto", "hypercorn", "celery", "redis"].map((name) => `python3-${name}`),
];
const STREAM_APPS = ["streams.py", "tasks.py"];

/** `localhost/stream-servers:test`, with etcd, uvicorn, hypercorn, Celery and Redis, as an archive and as a tree. */
export async function streamServers() {
  const inputs = [
    STREAM_PACKAGES,
    ...(await Promise.all(STREAM_APPS.map((name) => readFile(serverFile(name), "utf8")))),
  ];
  const built = await cachedBuild(drainlabHome(), { kind: "test-stream-servers", inputs }, async (folder) => {
    const root = join(folder, "work/root");
    await mkdir(join(folder, "work"));
    await bootstrapDebian(root, "extract", STREAM_PACKAGES, NEVER);
    for (const name of STREAM_APPS) await copyFile(serverFile(name), join(root, "usr/lib/python3/dist-packages", name));
    const compile = [root, "/usr/bin/python3", "-m", "compileall", "-q", "/usr/lib"];
    await runCommand("chroot", compile, { env: { PATH: systemPath() }, timeoutMs: 600_000 });
    await archiveFolder(root, { name: "localhost/stream-servers:test" }, join(folder, "image.tar"), NEVER);
    await rm(join(folder, "work/layer.tar"));
  });
  return { archive: join(built, "image.tar"), root: join(built, "work/root") };
}
