import { EnvironmentError } from "../../basics/errors.js";
import { runCommand } from "../../cluster/host/command.js";
import { runEngine } from "../../cluster/host/engine.js";
import type { ClusterState } from "../../cluster/state.js";
import { isOlder, KUBERNETES_VERSION, PINNED_VERSIONS } from "../../cluster/versions.js";
import { alternatives } from "../../text/wording.js";

// To load an image, kind reads the node's containerd configuration, whose format changed in this version.
const NEW_FORMAT = { containerd: "2.3.0", kind: "0.32.0" };

const versionIn = (text: string): string => /\d+\.\d+\.\d+/.exec(text)?.[0] ?? "";

/** Why this kind cannot use the node image. The texts are what each program prints as its version. */
export function whyKindDoesNotFit(ofKind: string, ofContainerd: string, kubernetes: string): string | undefined {
  const [kind, containerd] = [versionIn(ofKind), versionIn(ofContainerd)];
  if (isOlder(containerd, NEW_FORMAT.containerd) || !isOlder(kind, NEW_FORMAT.kind)) return undefined;
  return (
    `The node image of Kubernetes ${kubernetes} has containerd ${containerd}, into which kind ${kind} cannot load images. ` +
    `Put kind ${NEW_FORMAT.kind} or later on PATH, or choose Kubernetes ${alternatives(PINNED_VERSIONS)}.`
  );
}

/** A tag does not say which release of kind it was published for, so this asks the image. */
export async function checkKindFits(
  tag: string,
  { engine, tools, spec }: ClusterState,
  signal: AbortSignal,
): Promise<void> {
  const ofKind = await runCommand(tools.kind, ["version"], { signal });
  const run = ["run", "--rm", "--network", "none", "--entrypoint", "containerd", tag, "--version"];
  const ofContainerd = await runEngine(engine, run, { signal });
  const problem = whyKindDoesNotFit(ofKind, ofContainerd, spec?.kubernetes ?? KUBERNETES_VERSION);
  if (problem) throw new EnvironmentError(problem);
}
