import { expect, test } from "vitest";
import { causeOfFailure } from "./failure-causes.js";

const TIMED_OUT = 'ERROR: failed to create cluster: could not find a log line that matches "Reached target"';

test.each([
  ["Failed to allocate manager object: Too many open files", "inotify instances"],
  ['"Failed to start cAdvisor" err="inotify_init: too many open files"', "inotify instances"],
  ["inotify_add_watch /sys/fs/cgroup/a: no space left on device", "inotify watches"],
  ["write /var/lib/containerd/a: no space left on device", "disk is full"],
  ['    "OOMKilled": true,', "out of memory"],
  ["ERROR: UserNS: cpu controller needs to be delegated", "cgroup delegation"],
  ['failed to "StartContainer" for "cni" with ImagePullBackOff', "could not pull"],
])("a node that logs %j", (line, cause) => {
  expect(causeOfFailure(TIMED_OUT, ["", `before\n${line}\nafter`])).toEqual({
    cause: expect.stringContaining(cause),
    evidence: line.trim(),
  });
});

test("a port counts only if the engine could not publish it", () => {
  const line = "listen tcp4 127.0.0.1:80: bind: address already in use";
  expect(causeOfFailure(line, []).cause).toContain("a port");
  expect(causeOfFailure(TIMED_OUT, [line])).toBeUndefined();
});

test("a lack is named before the failures that follow from it", () => {
  expect(causeOfFailure("", ["ErrImagePull", "no space left on device"]).cause).toContain("disk");
});

test("the lines of a healthy node name no cause", () => {
  const healthy = ['"OOMKilled": false,', "OOMScoreAdjust=-999", "Delegate=yes", 'msg="Start cni network conf syncer"'];
  expect(causeOfFailure(TIMED_OUT, healthy)).toBeUndefined();
});
