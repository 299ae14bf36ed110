import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { machineWith } from "../../testing/stand-ins.js";
import { buildImage } from "./build.js";
import { describePullFailure, pullNewest, pullOnce } from "./pull.js";

const IMAGE = "registry.example/app:1";
const REFUSED = "dial tcp 127.0.0.1:443: connect: connection refused";

/** A script that keeps each tag as a file, whose text stands for the image. */
function engineWith(tags: Record<string, string>, inRegistry: string | undefined) {
  const { folder, bin, install, context } = machineWith();
  const store = join(folder, "tags");
  mkdirSync(store);
  for (const [tag, image] of Object.entries(tags)) writeFileSync(join(store, tag.replaceAll("/", "+")), image);
  const serve = (image: string | undefined) =>
    install(
      "docker",
      `PATH=/bin:/usr/bin; cd ${store}; echo "$@" >>../calls-of-docker; set -- $(echo "$@" | tr / +)
      case $1 in
        image) test -e "$5" ;;
        tag) cp "$2" "$3" ;;
        rmi) rm "$2" ;;
        pull) ${image ? `printf ${image} >"$3"` : `echo '${REFUSED}' >&2; exit 1`} ;;
      esac`,
    );
  serve(inRegistry);
  const notes = [];
  return {
    engine: { kind: "docker" as const, client: join(bin, "docker"), env: {} },
    context: { ...context, note: (note) => notes.push(note) },
    notes,
    serve,
    imageAt: (tag: string) => readFileSync(join(store, tag.replaceAll("/", "+")), "utf8"),
    tags: () => readdirSync(store),
    calls: () => readFileSync(join(folder, "calls-of-docker"), "utf8"),
  };
}

test("an image of drainlab's is pulled only if the engine lacks it", async () => {
  const { engine, context, serve, imageAt } = engineWith({}, "first");
  await pullOnce(engine, IMAGE, context);
  serve(undefined);
  await pullOnce(engine, IMAGE, context);
  expect(imageAt(IMAGE)).toBe("first");
});

test("a user's tag is pulled again, and their own build keeps it", async () => {
  const { engine, context, serve, imageAt, tags } = engineWith({ [IMAGE]: "own" }, "first");
  expect(imageAt(await pullNewest(engine, IMAGE, context))).toBe("first");
  serve("second");
  expect(imageAt(await pullNewest(engine, IMAGE, context))).toBe("second");
  expect(imageAt(IMAGE)).toBe("own");
  expect(tags()).toHaveLength(2);
});

test("a tag that the user did not have is not left in their engine", async () => {
  const { engine, context, tags } = engineWith({}, "first");
  await pullNewest(engine, IMAGE, context);
  expect(tags()).toEqual([expect.stringContaining("drainlab+pulled")]);
});

test("with no registry, the earlier pull is used with a warning, and the user's own build never is", async () => {
  const { engine, context, notes, serve, imageAt, tags } = engineWith({ [IMAGE]: "own" }, undefined);
  await expect(pullNewest(engine, IMAGE, context)).rejects.toMatchObject({ exitCode: 4 });
  expect([tags().length, imageAt(IMAGE)]).toEqual([1, "own"]);

  serve("first");
  await pullNewest(engine, IMAGE, context);
  serve(undefined);
  expect(imageAt(await pullNewest(engine, IMAGE, context))).toBe("first");
  expect(notes.at(-1)).toMatch(/^Warning: using the copy that was pulled earlier.*cannot be reached/);
});

test.each([
  [REFUSED, "cannot be reached"],
  ["lookup registry.example: no such host", "cannot be reached"],
  ["no basic auth credentials", "docker login"],
  ["pull access denied for app, repository does not exist", "Check the name"],
  ["toomanyrequests: You have reached your pull rate limit", "limits its pulls"],
  ["x509: certificate signed by unknown authority", "does not trust"],
  ["manifest unknown", "has no such image for this machine"],
  ["write /var/lib/docker/tmp/a: no space left on device", "disk is full"],
  ["something new", `${IMAGE}.\n  something new`],
])("a pull that says %j is explained", (said, words) => {
  expect(describePullFailure("docker", IMAGE, `Trying\n${said}\n`)).toContain(words);
});

test("an image's own name does not choose the reason", () => {
  const said = `Get "https://registry.example/v2/certificate-denied/manifests/1": ${REFUSED}`;
  expect(describePullFailure("docker", "registry.example/certificate-denied:1", said)).toContain("cannot be reached");
});

test("a build gets the proxy's settings, which are on no command line", async () => {
  const { engine, context, calls } = engineWith({}, undefined);
  vi.stubEnv("HTTPS_PROXY", "http://me:hunter2@proxy.example:3128");
  await buildImage(engine, { folder: "here", tag: "tag" }, context.signal);
  expect(calls()).toContain("--build-arg HTTPS_PROXY ");
  expect(calls()).not.toContain("hunter2");
});
