import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { sleep } from "../../../../basics/wait.js";

/** Gives each Job of the check its pod, and runs that pod's command in the test's network. Returns what stops it. */
export function runCheckJobs(plane, network, hasItsPolicy: (namespace: string) => boolean) {
  const [seen, running, children] = [new Set(), [], []];
  let isStopped = false;

  async function run({ metadata: { name, namespace, uid }, spec: { template } }) {
    const path = `/api/v1/namespaces/${namespace}/pods`;
    const [{ command, env }] = template.spec.containers;
    await plane.call("POST", path, { metadata: { ...template.metadata, name }, spec: template.spec });
    const setStatus = (status: object) => plane.call("PATCH", `${path}/${name}/status`, { status });
    const reportTo = join(network.cluster.folder, uid);
    const task = { ...JSON.parse(env[0].value), reportTo };
    // On a busy machine the stand-in for a network can be slower than the check allows.
    while (task.role === "after" && !hasItsPolicy(namespace) && !isStopped) await sleep(50);
    const pod = await network.nodes[task.role === "server" ? 0 : 1].startPod(namespace);
    if (isStopped) return;
    const child = execa(pod.enter[0], [...pod.enter.slice(1), process.execPath, ...command.slice(1)], {
      env: { [env[0].name]: JSON.stringify(task) },
      reject: false,
    });
    children.push(child);
    await setStatus({ phase: "Running", podIP: pod.address, podIPs: [{ ip: pod.address }] });
    const { exitCode } = await child;
    if (isStopped) return;
    const state = { terminated: { exitCode, message: readFileSync(reportTo, "utf8") } };
    await setStatus({ phase: "Succeeded", containerStatuses: [{ name: "check", state }] });
  }

  async function keepRunning() {
    while (!isStopped) {
      for (const job of (await plane.call("GET", "/apis/batch/v1/jobs")).items) {
        if (!seen.has(job.metadata.uid)) running.push(run(job));
        seen.add(job.metadata.uid);
      }
      await sleep(100);
    }
  }
  running.push(keepRunning());
  return () => {
    isStopped = true;
    for (const child of children) child.kill("SIGKILL");
    return Promise.all(running);
  };
}
