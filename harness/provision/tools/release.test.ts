import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { KIND_VERSION, KUBERNETES_VERSION } from "../../cluster/versions.js";
import { releaseUrl } from "./release.js";

const KUBECTL_PATH = `/release/v${KUBERNETES_VERSION}/bin/linux/amd64/kubectl`;

beforeEach(() => void vi.stubEnv("DRAINLAB_TOOLS_MIRROR", undefined));
afterEach(() => void vi.unstubAllEnvs());

test("names the official release files", () => {
  expect(releaseUrl("kubectl", "linux", "x64")).toBe(`https://dl.k8s.io${KUBECTL_PATH}`);
  expect(releaseUrl("kind", "darwin", "arm64")).toBe(
    `https://github.com/kubernetes-sigs/kind/releases/download/v${KIND_VERSION}/kind-darwin-arm64`,
  );
});

test.each([
  ["win32", "x64"],
  ["linux", "s390x"],
])("has nothing for %s on %s", (platform, arch) => {
  expect(() => releaseUrl("kind", platform, arch)).toThrow(`this is ${platform} on ${arch}`);
});

test.each([
  ["http://mirror.example:8080/", "http://mirror.example:8080"],
  ["https://mirror.example/tools/", "https://mirror.example/tools"],
])("keeps the path under the mirror %s", (mirror, base) => {
  vi.stubEnv("DRAINLAB_TOOLS_MIRROR", mirror);
  expect(releaseUrl("kubectl", "linux", "x64")).toBe(base + KUBECTL_PATH);
});

test.each(["mirror.example", "ftp://mirror.example", "https://me:secret@mirror.example"])("refuses %s", (mirror) => {
  vi.stubEnv("DRAINLAB_TOOLS_MIRROR", mirror);
  expect(() => releaseUrl("kind", "linux", "x64")).toThrow(/^DRAINLAB_TOOLS_MIRROR: expected(?!.*secret)/);
});
