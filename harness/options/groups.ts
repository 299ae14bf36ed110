/** The options that several commands share, by topic. */
import { DEFAULT_SHUTDOWN_GRACE_SECONDS, DEFAULT_WORKERS, type ProxyMode } from "../model/cluster-spec.js";
import { STEPS, UPGRADES } from "../model/disruptions.js";
import { GATEWAY_ROUTES, TRAEFIK_VERSION } from "../model/gateway.js";
import { VIAS } from "../model/paths.js";
import { HEALTH_CHECK, PROTOCOL_CHOICES, USUAL_SILENCE_SECONDS } from "../model/protocols.js";
import { ENGINES, type Connection, type Waiver } from "../model/trial.js";
import { REDACTED } from "../secrets/redact.js";
import { alternatives } from "../text/wording.js";
import { choice, group, labels, list, name, number, text, time, toggle, type Values } from "./option.js";

type Step = (typeof STEPS)[number];
export type Disruption = Step | `${Step}+${Step}` | `${Step}+${Step}+${string}`;

// Where the results go changes no trial, and the command that repeats one names its own variant and disruption.
export const NOT_IN_TRIAL_COMMAND = { inTrialCommand: false } as const;

export const values = list("<file>", "render a Helm chart with this values file");

export const MANIFESTS = group("Your manifests", {
  filename: {
    ...list("<path>", "the manifests to test: a file, a folder, a chart, a kustomization, or - for stdin", {
      short: "-f",
    }),
    isRequired: true as const,
  },
  values,
  with: list("<path>", "manifests that your service needs, which are made ready first and never disrupted"),
  workload: text("<name>", "the workload to test, if the manifests have several", {
    insteadOfRepeating: "Test each workload in a run of its own.",
  }),
  service: text("<name>", "the Service that gets the traffic"),
  port: text<number | string>("<port>", "the Service's port, by number or name"),
  replicas: number("how many pods the copy has", { default: "the manifest's, or else its autoscaler's minimum" }),
  include: list("<kind/name>", "also copy this workload, Job, hook, custom resource or storage class"),
  exclude: list("<kind/name>", "leave this kind or object out of the copy"),
});

export const SERVICES = group("Many services, without -f", {
  config: name("<file>", "the file that lists the services", { default: "drainlab.yaml", conflicts: ["filename"] }),
  only: list("<name>", "test only this service", { conflicts: ["filename"], ...NOT_IN_TRIAL_COMMAND }),
  changed: name("<ref>", "test only the services whose files differ from this git branch or commit", {
    conflicts: ["filename"],
    ...NOT_IN_TRIAL_COMMAND,
  }),
});

export const TRIALS = group("Trials", {
  disruption: list<Disruption>(
    "<name>",
    `how pods are stopped: ${STEPS.join(", ")}, or a chain such as drain+poweroff`,
    NOT_IN_TRIAL_COMMAND,
  ),
  repeat: number("how many times each trial is disrupted"),
  allowUntested: list<Waiver>(
    "<what>",
    "let your service pass although its drain, keep-alive or controller was not tested",
  ),
  readyTimeout: time("how long pods may take to get ready", { default: "120" }),
  parallel: number("how many trials run side by side", {
    default: "as many as the cores allow",
    form: { pattern: /^\s*0*[1-9]\d*\s*$/, expected: "a whole number, 1 or more" },
  }),
  serial: toggle("run one trial at a time", { conflicts: ["parallel"] }),
  load: list("<image-or-tar>", "put this image on the nodes first"),
  allowEgress: list("<destination>", "let a copy reach HOST[:PORT], a CIDR, NAME.NAMESPACE.svc, namespace/NAME or all"),
  likeNamespace: name("<name>", "give each trial's namespace the labels of this namespace"),
  resourceRequests: toggle("let your pods request no CPU or memory, to fit a small machine", { isNegated: true }),
});

export const UPGRADE = {
  ...group("Your manifests", {
    from: list("<path>", "the manifests of the version that runs now, to test the upgrade from them"),
  }),
  ...group("Trials", {
    disruption: list<Disruption | (typeof UPGRADES)[number]>(
      "<name>",
      `${TRIALS.disruption.help}; with --from, also ${alternatives(UPGRADES)}`,
      NOT_IN_TRIAL_COMMAND,
    ),
  }),
};

export const RETRY = group("Trials", {
  retryInconclusive: toggle("run an inconclusive trial once more, and say so; a failure is never retried"),
});

export const OUTPUT = group("Results", {
  out: text("<dir>", "where to write the run", { default: "reports/TIME-NAME", ...NOT_IN_TRIAL_COMMAND }),
  json: toggle("print the result as JSON", NOT_IN_TRIAL_COMMAND),
  verbose: toggle("print each step of progress, and the details of every trial", NOT_IN_TRIAL_COMMAND),
  includeLogs: toggle("keep the output of your crashed pods and your k6 script in the record and the reports"),
});

export const LAST_GREEN = group("Results", {
  lastGreen: name(
    "<dir>",
    "compare with the last green run in this folder, and keep this run there if it is green",
    NOT_IN_TRIAL_COMMAND,
  ),
});

export const TOLERANCES = group("Results", {
  maxErrors: number("how many requests may fail in a trial that passes"),
  maxBaselineErrors: number("how many requests may fail before the disruption, on a noisy cluster"),
});

export const TRAFFIC = group("Traffic", {
  via: list<(typeof VIAS)[number]>("<path>", `send traffic only by this path: ${alternatives(VIAS)}`),
  connection: list<Connection>("<kind>", "send traffic only on this kind of connection: fresh or keep-alive"),
  rate: number("how many requests a second each probe sends on each stream"),
  baseline: time("how long requests must succeed before the disruption; a sample app takes at least 3 s", {
    default: "3",
  }),
  routeLag: time("how late the ingress path learns of endpoint changes, as a slow load balancer does"),
  registerLag: time("how long the ingress path waits, on top of --route-lag, before it uses a new pod"),
  probes: number("how many pods send the traffic; Kubernetes spreads them over the nodes", { default: "1" }),
  engine: choice(ENGINES, "the HTTP client that sends the requests", { default: "undici" }),
  k6Script: text("<file>", "add a stream that this k6 script sends to __ENV.BASE_URL"),
  k6Binary: text("<file>", "use this Linux build of k6, such as one that xk6 made"),
  k6Image: text("<image>", "run k6 from this image, whose entrypoint must be k6", { conflicts: ["k6Binary"] }),
});

const OF_OUR_GATEWAY = ["gatewayRoute", "traefik", "traefikImage"];

/** Each of these adds the `gateway` path to the streams. */
export const GATEWAY = group("Through a gateway", {
  gatewayRoute: choice(GATEWAY_ROUTES, "what leads from drainlab's Traefik to the Service", {
    default: "the kind that your manifests have, or else ingress",
  }),
  traefik: list("<name=value>", "change a setting of drainlab's Traefik, such as providersThrottleDuration=6s"),
  traefikImage: name("<image>", `run drainlab's Traefik from this image, which is to be version ${TRAEFIK_VERSION}`),
  ingressClass: name("<name>", "test through your own controller of this IngressClass", {
    conflicts: [...OF_OUR_GATEWAY, "gateway"],
  }),
  gateway: name("<namespace/name>", "test through this Gateway of yours", { conflicts: OF_OUR_GATEWAY }),
  gatewayAddress: name("<host:port>", "where the probe reaches your controller", { default: "what its status says" }),
  allowBalancer: toggle("let --ingress-class create a load balancer for each trial, which may be billed"),
});

const insteadOfRepeating = "For several requests, list them under `traffic.requests` in a scenario.";

function headerIn(line: string): string[][] {
  const [, header, value = ""] = /^\s*([\w!#$%&'*+.^`|~-]+)\s*:(.*)$/s.exec(line) ?? [];
  return header === undefined ? [] : [[header.toLowerCase(), value.trim()]];
}

export const REQUESTS = group("Requests to your service", {
  method: text("<method>", "the HTTP method of each request", { default: "GET, or POST with a body" }),
  path: text("<path>", "the URL path to request", { default: "/", insteadOfRepeating }),
  header: list("<header>", "send this header, given as 'Name: value'; the value is never recorded", {
    short: "-H",
    pairsIn: headerIn,
    inTrialCommand: (line) => line.replace(/:.*/s, `: ${REDACTED}`),
  }),
  body: text("<text>", "the body of each request, or @FILE to read it from a file", {
    inTrialCommand: (body) => (body.startsWith("@") ? body : REDACTED),
  }),
  ok: list<number | string>("<statuses>", "the statuses that count as a success, such as 200,3xx or OK,NOT_FOUND", {
    default: "2xx",
  }),
  slowPath: text("<path>", "the URL path of your longest request; some are kept in flight", { insteadOfRepeating }),
});

export const PROTOCOL = group("Protocols", {
  protocol: choice(PROTOCOL_CHOICES, "what the traffic speaks; none only looks at how the pods stop", {
    default: "what the port is marked as, or else http1",
  }),
  grpcMethod: name("<service/method>", "the unary or server-streaming method to call", { default: HEALTH_CHECK }),
  message: text("<text>", "the JSON message of a gRPC call, or what a WebSocket sends in place of pings; or @FILE", {
    inTrialCommand: (message) => (message.startsWith("@") ? message : REDACTED),
  }),
  descriptorSet: name("<file>", "the method's types, from protoc -o FILE --include_imports", {
    default: "by reflection",
  }),
  lastEvent: name("<text>", "the name or the data of the event with which each SSE stream must end"),
  resumes: toggle("an SSE stream must go on after Last-Event-ID, with no id missing"),
  silence: time("how long a stream or your client may be silent", {
    default: `${USUAL_SILENCE_SECONDS}, and no limit for SSE and gRPC`,
  }),
  tls: toggle("speak TLS to the pods, whose certificate is from a public authority"),
  ca: name("<file>", "speak TLS to the pods, and trust the authority in this PEM file"),
  insecure: toggle("speak TLS to the pods, and accept any certificate", { conflicts: ["ca"] }),
});

export const CLIENT = group("Your own client", {
  clientCommand: name("<command>", "run this beside the copy; it prints a JSON line for each attempt or job"),
  clientImage: name("<image>", "the client's image", { default: "that of the workload" }),
  clientTimeout: time("how long the client may take after SIGTERM, as to wait for a queue", { default: "120" }),
  allowRestarts: toggle("do not count a job as lost that was begun twice and finished once"),
});

export type RequestOptions = Values<typeof REQUESTS>;

export const context = name("<name>", "use this context of your kubeconfig; the current one is never used unasked");

export const YOUR_CLUSTER = group("Your own cluster", {
  context,
  probeNamespace: name("<name>", "run the probe in this existing namespace", { default: "a new one" }),
  probeLabels: labels("give the probe these labels, such as role=client for a network policy"),
  probeNodeSelector: labels("run the probe only on nodes with these labels"),
  probeImage: name("<image>", "run the probe and the sample apps from this image, which needs Node.js 20 or later"),
  probeNginxImage: name("<image>", "run the probe's nginx from this image"),
});

export const CONSENT = group("Your own cluster", {
  node: name("<name>", "the one node that drainlab may drain"),
  yes: toggle("do not ask before creating a copy, draining the node or starting drainlab's own engine", {
    short: "-y",
    ...NOT_IN_TRIAL_COMMAND,
  }),
});

export const nodeImage = choice(["kindest", "packages"], "what the nodes of a new cluster are made from", {
  default: "kindest where an engine runs",
});

/** All but the first override the key of the same name under a scenario's `cluster:`. */
export const OUR_CLUSTER = group("drainlab's cluster", {
  nodeImage,
  kubernetes: text("<version>", "the Kubernetes version, such as 1.33.7", { default: "1.34.3" }),
  proxyMode: text<ProxyMode>("<mode>", "kube-proxy's mode: iptables or nftables", { default: "iptables" }),
  workers: text<number>("<n>", "how many worker nodes the cluster has", { default: `${DEFAULT_WORKERS}` }),
  shutdownGrace: time("how long a graceful node shutdown may take", { default: `${DEFAULT_SHUTDOWN_GRACE_SECONDS}` }),
  shutdownGraceCritical: time("how much of --shutdown-grace is kept for critical pods", { default: "a quarter" }),
  kindConfig: text("<file>", "create the cluster from this kind configuration"),
  setup: list("<command>", "run this shell command before the nodes must be Ready"),
});
