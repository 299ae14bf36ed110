import type {
  ClaimResult,
  Finding,
  Recovery,
  RunResult,
  Shutdown,
  StreamResult,
  TrialResult,
} from "../../model/result.js";

export function stream(errors: Record<string, number> = {}, changes: Partial<StreamResult> = {}): StreamResult {
  const lost = Object.values(errors).reduce((sum, count) => sum + count, 0);
  return { via: "service", connection: "fresh", engine: "undici", sent: 300, ok: 300 - lost, errors, ...changes };
}

export const SIGNAL_IGNORED: Finding = {
  id: "signal-ignored",
  severity: "error",
  message: "The server never saw SIGTERM: PID 1 is `sh -c`.",
  fix: 'command: ["node", "server.js"]',
};

/** A trial that fails, as expected. */
export function failing(changes: Partial<TrialResult> = {}): TrialResult {
  return {
    id: "matrix/shell-pid1/rollout",
    round: 1,
    scenario: "matrix",
    variant: "shell-pid1",
    about: "A shell keeps SIGTERM from the server.",
    disruption: "rollout",
    config: { app: "node", graceSeconds: 8, preStop: null, pid1: "shell", onSignal: "drain", replicas: 2 },
    verdict: "fail",
    expected: "fail",
    expectedBecause: ["signal-ignored"],
    outcome: "expected",
    inconclusiveReasons: [],
    caveats: [],
    warnings: [],
    checks: [],
    recordIsWhole: true,
    repeats: 2,
    terminations: 4,
    longestOutageMs: 40,
    rate: 5,
    streams: [
      stream({ ECONNREFUSED: 4, TIMEOUT: 1 }),
      stream({ ECONNRESET: 1, CLOSED: 2 }, { connection: "keep-alive" }),
      stream({ 502: 5 }, { via: "proxy", connection: "keep-alive" }),
      stream({}, { via: "ingress" }),
    ],
    causes: { killed: 8, "routed-after-close": 5 },
    failures: [
      { cause: "killed", basis: "observed", count: 8 },
      { cause: "routed-after-close", basis: "inferred", count: 5 },
    ],
    shutdowns: [],
    byRepeat: [],
    command: "npx drainlab run matrix --variant shell-pid1 --disruption rollout",
    findings: [SIGNAL_IGNORED],
    recoveries: [],
    proof: null,
    ...changes,
  };
}

export function passing(changes: Partial<TrialResult> = {}): TrialResult {
  return failing({
    id: "matrix/graceful/rollout",
    variant: "graceful",
    about: "Waits for routes to go, then ends its own connections.",
    config: { ...failing().config, graceSeconds: 20, preStop: { exec: ["sleep", "3"] }, pid1: "node" },
    verdict: "pass",
    expected: "pass",
    expectedBecause: [],
    streams: failing().streams.map(({ via, connection }) => stream({}, { via, connection })),
    longestOutageMs: 0,
    causes: {},
    failures: [],
    findings: [],
    proof: { inFlightAtSignal: 14, longestRequestMs: 2040, lossChanceBelow: 0.7764, untested: ["your own ingress"] },
    ...changes,
  });
}

/** A user's own server under `verify`, which fails. */
export function usersNginx(changes: Partial<TrialResult> = {}): TrialResult {
  const hook = 'lifecycle: { preStop: { exec: { command: [sh, -c, "sleep 5; nginx -s quit"] } } }';
  return failing({
    id: "web/as-is/rollout",
    scenario: "web",
    variant: "as-is",
    config: { ...failing().config, app: "user", graceSeconds: 30 },
    workload: { name: "deployment/web", notes: ["Under test: deployment/web", "Requests: GET /"], lint: [] },
    pid1: "nginx: master process nginx -g daemon off;",
    server: { id: "nginx", name: "nginx", by: "its process `nginx: master process`" },
    patch: { file: "patch.yaml", text: "spec: {}\n", isEnough: true },
    expected: "pass",
    expectedBecause: [],
    outcome: "unexpected",
    causes: { "cut-in-flight": 13 },
    failures: [{ cause: "cut-in-flight", basis: "observed", count: 13 }],
    findings: [
      {
        id: "cut-in-flight",
        severity: "error",
        message: "The server left 13 requests unanswered.",
        fix: `SIGTERM is nginx's fast stop, so ask for the graceful one first:\n${hook}`,
      },
    ],
    command: "npx drainlab verify -f k8s --disruption rollout",
    ...changes,
  });
}

export function neverReady(changes: Partial<TrialResult> = {}): TrialResult {
  return passing({
    variant: "crashes",
    verdict: "inconclusive",
    outcome: "inconclusive",
    inconclusiveReasons: ["A pod keeps crashing. Its last log lines:\nError: no config\n    at main (server.js:3)"],
    repeats: 0,
    terminations: 0,
    streams: [],
    proof: null,
    ...changes,
  });
}

export function shutdown(changes: Partial<Shutdown> = {}): Shutdown {
  return {
    pod: "app-1",
    node: "worker",
    repeat: 1,
    step: "rollout",
    startedAt: "2026-01-05T10:21:00.000Z",
    endpointWithdrawnMs: 40,
    routeLagMs: 900,
    hookStartMs: 100,
    hookEndMs: 3100,
    signalMs: 3150,
    listenerClosedMs: 6150,
    lastAnswerMs: 7000,
    exitMs: 7050,
    exitCode: 0,
    goneMs: 7600,
    preStopMs: 3050,
    drainMs: 3900,
    graceMs: 20_000,
    slackMs: 12_950,
    toTheSecond: [],
    ...changes,
  };
}

export function recovery(changes: Partial<Recovery> = {}): Recovery {
  return {
    repeat: 1,
    node: "worker-2",
    nodeOffMs: 15_000,
    nodeUnknownMs: null,
    endpointsGoneMs: 9000,
    trafficCleanMs: 9500,
    taintedMs: null,
    podsGoneMs: null,
    staleRoutes: 0,
    ...changes,
  };
}

export function claim(changes: Partial<ClaimResult> = {}): ClaimResult {
  return {
    id: "long-hook-no-sigterm",
    statement: "A hook that outlasts the grace period keeps SIGTERM from the process.",
    round: 1,
    holds: false,
    evidence: "SIGTERM came after 5.2 s.",
    expected: false,
    outcome: "expected",
    ...changes,
  };
}

export function run(trials: TrialResult[], changes: Partial<RunResult> = {}): RunResult {
  return {
    formatVersion: 1,
    complete: true,
    exitCode: 0,
    ending: { kind: "finished" },
    startedAt: "2026-01-05T10:20:30.000Z",
    durationMs: 192_000,
    cluster: {
      kubernetesVersion: "v1.34.3",
      runtime: "containerd://2.2.0",
      proxyMode: "iptables",
      cni: "kindnet",
      engine: "docker",
      nodeImage: "kindest/node:v1.34.3",
      nodes: 3,
      cores: 2,
    },
    rounds: [
      {
        round: 1,
        trials: trials.length,
        claims: 0,
        requestsPerSecond: 230,
        worstProbeDelayMs: 41,
        worstControlDelayMs: 120,
      },
    ],
    trials,
    claims: [],
    ...changes,
  };
}
