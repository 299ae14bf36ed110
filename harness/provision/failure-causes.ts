import { FREE_MEMORY, RAISE_INSTANCES, RAISE_WATCHES } from "../model/room.js";
import { DELEGATE } from "./checks/rootless.js";

interface KnownCause {
  sign: RegExp;
  /** The nodes' logs have such lines in a healthy cluster too, so only the failed step's own output counts. */
  isOnlyInOutput?: boolean;
  cause: string;
}

const LONGEST_EVIDENCE = 300;

// The first that matches wins, so a lack that breaks many things comes before the things that it breaks.
const KNOWN_CAUSES: KnownCause[] = [
  {
    sign: /port is already allocated|address already in use/i,
    isOnlyInOutput: true,
    cause: "a port that it publishes is in use. Free the port, or change extraPortMappings in your kind file.",
  },
  {
    sign: /requires setting systemd property|controller needs to be delegated|rootless provider requires cgroup v2|Failed to create \/init\.scope control group/,
    cause: `the engine lacks cgroup delegation. ${DELEGATE}`,
  },
  {
    sign: /(inotify|fsnotify|watcher|manager object).*too many open files/i,
    cause: `this machine ran out of inotify instances. ${RAISE_INSTANCES}`,
  },
  {
    sign: /inotify_add_watch.*no space left on device/i,
    cause: `this machine ran out of inotify watches. ${RAISE_WATCHES}`,
  },
  {
    sign: /"OOMKilled": true|killed by the OOM killer|out of memory|cannot allocate memory/i,
    cause: `it ran out of memory. ${FREE_MEMORY}`,
  },
  {
    sign: /no space left on device/i,
    cause: "the engine's disk is full. Free some, for example with `docker system prune`.",
  },
  {
    sign: /ErrImagePull|ImagePullBackOff|failed to pull image/i,
    cause: "a node could not pull an image. If your set-up needs that image, add `kind load` to it.",
  },
];

/** Looks for a known cause in the output of the step that failed, and then in the texts of kind's logs. */
export function causeOfFailure(output: string, logs: string[]): { cause: string; evidence: string } | undefined {
  const [ofOutput, ofAll] = [output.split("\n"), [output, ...logs].flatMap((text) => text.split("\n"))];
  for (const { sign, isOnlyInOutput, cause } of KNOWN_CAUSES) {
    const line = (isOnlyInOutput ? ofOutput : ofAll).find((it) => sign.test(it));
    if (line !== undefined) return { cause, evidence: line.trim().slice(-LONGEST_EVIDENCE) };
  }
  return undefined;
}
