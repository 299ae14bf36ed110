import { describe, expect, inject, onTestFinished, test } from "vitest";
import { drainlab, kubectl, runFolder } from "../testing/drainlab.js";
import { deploySample, GRACEFUL_APP, removeNamespaces, WORK } from "../testing/users-cluster.js";

describe.skipIf(inject("noCluster"))("watch, where pods stop other than by a rollout", () => {
  async function deploy(namespace: string) {
    onTestFinished(() => removeNamespaces(namespace));
    await deploySample(namespace, GRACEFUL_APP);
    const names = await kubectl("-n", namespace, "get", "pods", "--output=jsonpath={.items[*].metadata.name}");
    return names.split(" ");
  }

  async function watch(namespace: string, script: string) {
    const run = runFolder();
    onTestFinished(run.remove);
    const flags = ["-n", namespace, ...WORK, "--duration", "3", "--timeout", "3m", "--out", run.out];
    const { stdout } = await drainlab(["watch", "app", ...flags, "--", "sh", "-c", script]);
    return { trial: run.result().trials[0], stdout };
  }

  // At a pod's deadline the kubelet stops it with no deletion, as it does when its node shuts down.
  test("it sees a pod that the kubelet stops by itself", async () => {
    const [pod] = await deploy("kubelet");
    const patch = JSON.stringify({ spec: { activeDeadlineSeconds: 1 } });
    const { trial, stdout } = await watch("kubelet", `kubectl -n kubelet patch pod ${pod} -p '${patch}'`);
    expect(trial, stdout).toMatchObject({ terminations: 1, shutdowns: [{ pod, exitCode: 0 }] });
  });

  test("it passes a pod that stops well long after the selector has left it", async () => {
    const [old, next] = await deploy("moved");
    const select = (colour: string) => JSON.stringify({ spec: { selector: { colour } } });
    await kubectl("-n", "moved", "label", "pod", old, "colour=blue");
    await kubectl("-n", "moved", "label", "pod", next, "colour=green");
    await kubectl("-n", "moved", "patch", "service/app", "-p", select("blue"));
    const script = `kubectl -n moved patch service/app -p '${select("green")}' && sleep 12 && kubectl -n moved delete pod ${old}`;
    const { trial, stdout } = await watch("moved", script);
    expect(trial, stdout).toMatchObject({ verdict: "pass", terminations: 1, shutdowns: [{ pod: old, exitCode: 0 }] });
  });
});
