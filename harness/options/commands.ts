/** Each command, with its arguments and options. The parser, the help, docs/flags.md and the types come from here. */
import * as shared from "./groups.js";
import { DIAGNOSE } from "./diagnose.js";
import { INIT } from "./init.js";
import { LINT } from "./lint.js";
import { group, list, name, text, time, toggle, type Options, type Values } from "./option.js";

export interface CommandDeclaration {
  summary: string;
  /** The help of each argument, by its usage. */
  operands?: Record<string, string>;
  /** The command that repeats a trial has them in this order. */
  options: Options;
  /** The options that most users need, which the help shows first. */
  common?: string[];
  examples: string[];
}

const REQUESTS_AND_CLUSTER = { ...shared.TRAFFIC, ...shared.REQUESTS, ...shared.PROTOCOL, ...shared.YOUR_CLUSTER };
const DEPLOYING = {
  ...REQUESTS_AND_CLUSTER,
  ...shared.CLIENT,
  ...shared.GATEWAY,
  ...shared.CONSENT,
  ...shared.OUR_CLUSTER,
};
const RESULTS = { ...shared.OUTPUT, ...shared.LAST_GREEN, ...shared.TOLERANCES };
const RUNNING = { ...shared.TRIALS, ...shared.RETRY, ...RESULTS, ...DEPLOYING };
const COMMON_FOR_A_COPY = ["filename", "values", "load", "with", "path", "slowPath"];

export const COMMANDS = {
  run: {
    summary: "run scenarios, and report what each variant lost",
    operands: {
      "[scenario...]":
        "files, folders, - for stdin, or shipped names such as quick, incidents or claims/ID (default: shutdown-matrix)",
    },
    options: {
      list: toggle("list the shipped scenarios, and stop"),
      dryRun: toggle("check the scenarios, say what would be run, and stop"),
      variant: list("<name>", "run only this variant", shared.NOT_IN_TRIAL_COMMAND),
      ...group("Trials", { outOfService: toggle("after a power-cut, taint the node as out of service") }),
      ...RUNNING,
    },
    common: ["list", "variant", "disruption", "repeat", "via", "routeLag", "context", "dryRun", "out", "json", "yes"],
    examples: ["drainlab run quick", "drainlab run --variant graceful --disruption drain --repeat 5"],
  },
  verify: {
    summary: "deploy a copy of your own manifests, disrupt it, and report what it lost",
    options: {
      ...shared.MANIFESTS,
      filename: { ...shared.MANIFESTS.filename, isRequired: false, default: "every service of drainlab.yaml" },
      ...shared.SERVICES,
      from: shared.UPGRADE.from,
      patch: list("<file>", "test the copy both with and without this strategic merge patch"),
      dryRun: toggle("say what would be done, and stop"),
      ...RUNNING,
      disruption: shared.UPGRADE.disruption,
    },
    common: [...COMMON_FOR_A_COPY, "changed", "disruption", "patch", "context", "dryRun", "out"],
    examples: [
      "drainlab verify -f charts/my-app --values ci.yaml --load my-app:dev",
      "drainlab verify --from k8s-v1/ -f k8s/",
      "drainlab verify --changed origin/main",
    ],
  },
  tune: {
    summary: "find the smallest preStop and grace period that lose nothing, prove them, and write the patch",
    options: {
      ...shared.MANIFESTS,
      dryRun: toggle("say what would be done first, and stop"),
      longestRequest: time("how long your longest request takes; without it, the grace period is never lowered"),
      ...shared.TRIALS,
      disruption: {
        ...shared.TRIALS.disruption,
        help: "how pods are stopped: one of rollout, delete, scale-in and drain",
        default: "rollout",
        isRepeatable: false,
      },
      repeat: { ...shared.TRIALS.repeat, help: "how many repeats confirm the answer, at least 10", default: "10" },
      ...shared.OUTPUT,
      verbose: { ...shared.OUTPUT.verbose, help: "print each step of progress" },
      ...DEPLOYING,
    },
    common: [...COMMON_FOR_A_COPY, "longestRequest", "routeLag", "disruption", "context", "dryRun", "out"],
    examples: ["drainlab tune -f k8s/ --load my-app:dev --route-lag 6s --slow-path /export"],
  },
  watch: {
    summary: "send traffic to a running Service while your own command changes it",
    operands: {
      "<service>": "the name of the Service",
      "<command...>": "the command to run once traffic flows, written after --",
    },
    options: {
      namespace: text("<name>", "the Service's namespace", { short: "-n", default: "the context's" }),
      port: text("<port>", "the Service's port, by number or name"),
      duration: time("the shortest time to watch, from the start of the command", { default: "30" }),
      timeout: time("the longest time to watch", { default: "30 minutes more than --duration" }),
      alsoWatch: list("<workload>", "also count a restart of this workload as the disruption, such as ds/kube-proxy"),
      url: text("<url>", "add a stream from this machine to this URL, through your own ingress"),
      ...shared.OUTPUT,
      ...shared.TOLERANCES,
      ...REQUESTS_AND_CLUSTER,
    },
    common: ["context", "namespace", "port", "path", "header", "duration", "timeout", "alsoWatch", "url", "out"],
    examples: ["drainlab watch checkout -n shop --context prod -- kubectl -n shop rollout restart deploy/checkout"],
  },
  init: INIT,
  lint: LINT,
  diagnose: DIAGNOSE,
  explain: {
    summary: "say what a Terminating pod is waiting for, the likely cause, and the safest next command; it only reads",
    operands: { "[pod]": "the pod, as NAME or pod/NAME (default: every Terminating pod)" },
    options: {
      namespace: text("<name>", "look in this namespace", {
        short: "-n",
        default: "all, or the context's for a named pod",
      }),
      allNamespaces: toggle("look in every namespace", { short: "-A", conflicts: ["namespace"] }),
      context: shared.context,
      filename: list(
        "<dump>",
        "read pods, nodes and events, or the text of kubectl describe, from a file, a folder, or - for stdin",
        {
          short: "-f",
          conflicts: ["context", "save"],
        },
      ),
      at: text("<time>", "when the dump was taken, such as 2025-03-01T12:00:00Z", { default: "now" }),
      save: text("<dir>", "keep the evidence from a cluster in this new folder"),
      json: toggle("print the explanations as JSON"),
    },
    examples: ["drainlab explain db-0 -n shop --context prod --save evidence"],
  },
  report: {
    summary: "judge a stored run again and write its reports, without a cluster",
    operands: { "<run-dir>": "a folder that holds record/" },
    options: {
      out: text("<dir>", "where to write the reports", { default: "beside record/" }),
      json: toggle("print result.json instead of the table"),
      verbose: toggle("print the details of every trial"),
      includeLogs: toggle("keep your pods' logs in the reports, if the record has them"),
    },
    examples: ["drainlab report reports/before --out again"],
  },
  compare: {
    summary: "say what got worse or better between two stored runs",
    operands: { "<old-dir>": "the folder of the earlier run", "<new-dir>": "the folder of the later run" },
    options: { json: toggle("print the comparison as JSON") },
    examples: ["drainlab compare reports/before reports/after"],
  },
  cluster: {
    summary: "keep a cluster between runs",
    options: {},
    examples: ["drainlab cluster up && drainlab run quick; drainlab cluster down"],
  },
  "cluster up": {
    summary: "start a cluster that later runs reuse",
    options: {
      yes: toggle("do not ask before starting drainlab's own engine", { short: "-y" }),
      ...shared.OUR_CLUSTER,
    },
    examples: ["drainlab cluster up --workers 3"],
  },
  "cluster down": {
    summary: "delete the cluster; builds stay cached",
    options: {},
    examples: ["drainlab cluster down"],
  },
  "cluster load": {
    summary: "put an image on every node",
    operands: { "<image-or-tar>": "an image of the cluster's engine, or an archive" },
    options: {},
    examples: ["drainlab cluster load my-app:dev"],
  },
  "cluster exec": {
    summary: "run a command with kubectl and the engine's client pointed at the cluster",
    operands: { "<command...>": "the command to run, with its arguments" },
    options: {},
    examples: ["drainlab cluster exec -- kubectl get pods --all-namespaces"],
  },
  doctor: {
    summary: "say what this machine has for a cluster, what it lacks, and how to get it",
    options: { json: toggle("print the checks as JSON"), nodeImage: shared.nodeImage },
    examples: ["drainlab doctor"],
  },
  cleanup: {
    summary: "undo what a killed run left: cordons, taints, stopped nodes, namespaces, its cluster and its engine",
    options: {
      context: name("<name>", "clean up in this context of your kubeconfig, instead of drainlab's cluster"),
      probeNamespace: text("<name>", "look only for runs whose probe was in this namespace, as a narrow role must"),
    },
    examples: ["drainlab cleanup", "drainlab cleanup --context staging"],
  },
} satisfies Record<string, CommandDeclaration>;

export type CommandName = keyof typeof COMMANDS;
export type DeclaredOptions<Name extends CommandName> = (typeof COMMANDS)[Name]["options"];

/** The checked options that a command's function takes. */
export type OptionsOf<Name extends CommandName> = Values<DeclaredOptions<Name>>;
