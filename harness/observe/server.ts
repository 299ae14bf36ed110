/** Looks once at the programs in one of the user's pods. */
import type { V1Pod } from "@kubernetes/client-node";
import { isKindCluster, type Cluster } from "../cluster/cluster.js";
import { seenInManifest } from "../manifests/lint/containers/server.js";
import type { SeenContainer, SeenServer } from "../model/seen-server.js";
import { programNameOf } from "../servers/program-name.js";
import { askNode } from "./node-evidence.js";

const LIST_PROCESSES = ["ps", "-eww", "--sort=start_time,pid", "-o", "pid=,pidns=,cgroup:8192=,args="];
/** Even a stripped Go program has the names of its functions. */
const GO_SERVER = "net/http.(*Server).Serve";
const MOST_PROGRAMS = 20;

interface Process {
  pid: string;
  namespace: string;
  cgroups: string;
  program: string;
}

export function processesIn(listing: string): Process[] {
  return listing.split("\n").flatMap((line) => {
    const [pid = "", namespace = "", cgroups = "", ...words] = line.trim().split(/\s+/);
    return /^\d+$/.test(namespace) ? { pid, namespace, cgroups, program: programNameOf(words) } : [];
  });
}

/** `all` are the node's processes, oldest first. The oldest of a PID namespace is its PID 1. */
export function programsOf(id: string, all: Process[]): Pick<SeenContainer, "programs" | "pid1"> {
  const own = all.filter(({ cgroups }) => cgroups.includes(id));
  const pid1 = all.find(({ namespace }) => namespace === own[0]?.namespace)?.program;
  return pid1 ? { pid1, programs: [...new Set(own.map(({ program }) => program))].slice(0, MOST_PROGRAMS) } : {};
}

/** `serving` names the container that gets the traffic. What cannot be seen is left out, since no verdict needs it. */
export async function lookAtPod(
  cluster: Cluster,
  { spec, status }: V1Pod,
  serving: string | undefined,
  signal: AbortSignal,
): Promise<Omit<SeenServer, "headers">> {
  const ask = async (command: string[]): Promise<string | undefined> => {
    if (!isKindCluster(cluster) || !spec?.nodeName) return undefined;
    const { text, failed } = await askNode(cluster.state.engine, spec.nodeName, command, signal);
    return failed ? undefined : text;
  };
  const idOf = (name: string | undefined): string =>
    status?.containerStatuses?.find((it) => it.name === name)?.containerID?.split("//")[1] ?? "no container";

  const all = processesIn((await ask(LIST_PROCESSES)) ?? "");
  const containers: SeenContainer[] = (spec?.containers ?? [])
    .toSorted((a, b) => Number(b.name === serving) - Number(a.name === serving))
    .map((container) => ({ ...seenInManifest(container), ...programsOf(idOf(container.name), all) }));

  const [first] = containers;
  // A shell or an init may have started the server.
  const programs = all.filter(({ cgroups }) => cgroups.includes(idOf(first?.name))).slice(0, 2);
  const files = programs.map(({ pid }) => `/proc/${pid}/exe`);
  if (first && files.length > 0 && (await ask(["grep", "-qsaF", GO_SERVER, ...files])) !== undefined)
    first.hasGoServer = true;
  return { containers, sharesProcesses: Boolean(spec?.shareProcessNamespace || spec?.hostPID) };
}
