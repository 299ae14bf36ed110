/** The groups of flags that several commands share. */
import { InvalidArgumentError, Option, type Command } from "commander";
import { KUBERNETES_VERSION } from "../cluster/versions.js";
import { STEPS } from "../model/disruptions.js";

export type Group = (command: Command) => Command;

export const withGroups = (command: Command, ...groups: Group[]): Command =>
  groups.reduce((it, group) => group(it), command);

/** For `addHelpText`. */
export const examples = (...lines: string[]): string =>
  [lines.length > 1 ? "\nExamples:" : "\nExample:", ...lines].join("\n  ");

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function number(value: string): number {
  if (!/^-?\d+(\.\d+)?$/.test(value.trim())) throw new InvalidArgumentError("Expected a number.");
  return Number(value);
}

function count(value: string): number {
  if (!/^0*[1-9]\d*$/.test(value.trim())) throw new InvalidArgumentError("Expected a whole number, 1 or more.");
  return Number(value);
}

function labels(value: string, earlier: Record<string, string> = {}): Record<string, string> {
  const pairs = value.split(",").map((pair) => /^\s*([\w./-]+)=([\w.-]*)\s*$/.exec(pair)?.slice(1));
  if (pairs.includes(undefined)) throw new InvalidArgumentError("Expected labels such as role=client,team=shop.");
  return { ...earlier, ...Object.fromEntries(pairs as [string, string][]) };
}

// An unset variable, as in --context "$CONTEXT", must not mean another cluster.
function name(value: string): string {
  if (value.trim() === "") throw new InvalidArgumentError("Expected a name.");
  return value;
}

export function nodeImageOption(): Option {
  const description = "what a new cluster's nodes are made of (default: kindest where an engine runs)";
  return new Option("--node-image <image>", description).choices(["kindest", "packages"]);
}

export const contextOption = (description: string): Option =>
  new Option("--context <name>", description).argParser(name);

export const output: Group = (command) =>
  command
    .optionsGroup("The results:")
    .option("--out <dir>", "where to write the run (default: reports/<time>-<name>)")
    .option("--json", "print the result as JSON")
    .option("--include-logs", "keep what your crashed pods and your k6 script printed in the record and the reports");

export const results: Group = (command) =>
  output(command)
    .option("--max-errors <n>", "failed requests that a trial may have and still pass", number)
    .option("--max-baseline-errors <n>", "the same before the disruption, for a noisy cluster", number);

export const manifests: Group = (command) =>
  command
    .requiredOption("-f, --filename <path>", "a file, a folder, or - for stdin (repeatable)", collect)
    .option("--with <path>", "manifests that it needs: made ready first, and never disrupted (repeatable)", collect)
    .option("--workload <name>", "the one to test, where there are several")
    .option("--service <name>", "the Service that gets the traffic")
    .option("--port <port>", "its port, by number or name")
    .option("--replicas <n>", "(default: the manifest's, else its autoscaler's minimum)", number)
    .option(
      "--include <kind/name>",
      "a workload, Job, hook, custom resource or storage class to keep (repeatable)",
      collect,
    )
    .option("--exclude <kind/name>", "a kind or an object to leave out (repeatable)", collect);

export const trials: Group = (command) =>
  command
    .optionsGroup("The trials:")
    .option("--disruption <name>", `${STEPS.join(", ")}, or a chain such as drain+poweroff (repeatable)`, collect)
    .option("--repeat <n>", "how often each trial is disrupted", number)
    .option(
      "--allow-untested <what>",
      "let your service pass with its drain, or keep-alive, untested (repeatable)",
      collect,
    )
    .option("--ready-timeout <seconds>", "how long pods may take to get ready (default: 120)")
    .option("--parallel <n>", "trials side by side (default: what the cores carry)", count)
    .addOption(new Option("--serial", "one trial at a time").conflicts("parallel"))
    .option("--load <image-or-tar>", "put an image on the nodes first (repeatable)", collect)
    .option(
      "--allow-egress <destination>",
      "let your copy reach HOST[:PORT], a CIDR, NAME.NAMESPACE.svc, namespace/NAME or all (repeatable)",
      collect,
    )
    .option("--like-namespace <name>", "give each trial's namespace the labels of this one", name)
    .option("--no-resource-requests", "let your pods request no CPU or memory, to fit a small machine");

export const retry: Group = (command) =>
  command.option("--retry-inconclusive", "run an inconclusive trial once more, and say so; a failure is never retried");

export const traffic: Group = (command) =>
  command
    .optionsGroup("The traffic:")
    .option("--via <path>", "only streams by service, proxy or ingress (repeatable)", collect)
    .option("--connection <kind>", "only fresh or keep-alive streams (repeatable)", collect)
    .option("--rate <n>", "requests a second on each stream, from each probe", number)
    .option("--baseline <seconds>", "how long traffic must be clean before the disruption (default: 3)")
    .option("--route-lag <seconds>", "the ingress path learns of endpoint changes this late, as a slow balancer does")
    .option("--register-lag <seconds>", "and begins to use a new pod this much later still")
    .option("--probes <n>", "probe pods, which Kubernetes spreads (default: 1)", number)
    .addOption(new Option("--engine <name>", "what sends the requests (default: undici)").choices(["undici", "k6"]))
    .option("--k6-script <file>", "add a stream that your own k6 script sends, to __ENV.BASE_URL")
    .option("--k6-binary <file>", "a Linux build of k6, such as xk6 makes")
    .addOption(new Option("--k6-image <image>", "an image whose entrypoint is k6").conflicts("k6Binary"))
    .optionsGroup("The requests to your own service:")
    .option("--method <method>", "(default: GET, or POST with a body)")
    .option("--path <path>", "(default: /)")
    .option("-H, --header <header>", "as 'Name: value'; the value reaches no record (repeatable)", collect)
    .option("--body <text>", "or @FILE")
    .option("--ok <statuses>", "what counts as a success, such as 200,3xx (default: 2xx)", collect)
    .option("--slow-path <path>", "your longest request, of which some are always in flight");

export const yourCluster: Group = (command) =>
  command
    .optionsGroup("Your own cluster:")
    .addOption(contextOption("a context of your kubeconfig; the current one is never used unasked"))
    .option("--probe-namespace <name>", "an existing namespace for the probe (default: a new one)", name)
    .option("--probe-labels <labels>", "such as role=client, for a network policy", labels)
    .option("--probe-node-selector <labels>", "the nodes that the probe may run on", labels)
    .option("--probe-image <image>", "an image with Node.js 20 or later, for the probe and sample apps", name)
    .option("--probe-nginx-image <image>", "an image with nginx", name);

export const consent: Group = (command) =>
  command
    .option("--node <name>", "the one node that may be drained", name)
    .option("-y, --yes", "do not ask before creating a copy, draining the node or starting drainlab's own engine");

/** The keys of a scenario's `cluster:`, which they override. */
export const ourCluster: Group = (command) =>
  command
    .optionsGroup("drainlab's cluster:")
    .addOption(nodeImageOption())
    .option("--kubernetes <version>", `such as 1.33.7 (default: ${KUBERNETES_VERSION})`)
    .option("--proxy-mode <mode>", "kube-proxy's: iptables (default) or nftables")
    .option("--workers <n>", "worker nodes (default: 2)")
    .option("--shutdown-grace <seconds>", "the kubelet's budget for a graceful node shutdown (default: 20)")
    .option("--shutdown-grace-critical <seconds>", "the end of it that is for critical pods (default: a quarter)")
    .option("--kind-config <file>", "a kind configuration of your own")
    .option("--setup <command>", "a shell command to run before the nodes must be Ready (repeatable)", collect);
