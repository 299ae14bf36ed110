import { readyPods } from "../../observe/namespace.js";
import { lookAtPod } from "../../observe/server.js";
import type { RunningRound } from "../round/running-round.js";
import type { TrialSubject } from "../round/subject.js";

/** Records what a pod of the user's runs, before any traffic that looking could disturb. */
export async function recordServer({ cluster, signal }: RunningRound, subject: TrialSubject): Promise<void> {
  const { trial, view, recorder, serverHeaders = [] } = subject;
  const [pod] = readyPods(view);
  if (trial.app !== "user" || !pod) return;
  const port = view.routes[0]?.port;
  const outline = trial.workload?.outline;
  // A container need not declare its port. The plan has then picked one, but a live Service has no such plan.
  const serving =
    outline?.containers[outline.serving] ??
    pod.spec?.containers.find(({ ports }) => ports?.some((it) => it.containerPort === port));
  const seen = await lookAtPod(cluster, pod, serving?.name, signal);
  recorder.write("harness", { type: "server", ...seen, headers: serverHeaders });
}
