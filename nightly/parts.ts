import type { RunOptions } from "../harness/api/index.js";
import { ALL_CLAIMS } from "../harness/plan/sources/claim-sources.js";
import { DEFAULT_SCENARIO } from "../harness/scenario/defaults.js";
import { INCIDENTS } from "../harness/scenario/shipped.js";

const PROTOCOLS_WITH_A_PORT = ["h2c", "grpc", "grpc-streams", "websocket", "sse"];

/** The runs of a night. `matrix` is what `npm start` runs, so that the two can be compared. */
export const RUNS = {
  matrix: { scenario: DEFAULT_SCENARIO },
  "other-disruptions": { scenario: DEFAULT_SCENARIO, disruption: ["delete", "force-delete", "scale-in", "power-cut"] },
  "gateway-ingress": { scenario: "gateway-matrix" },
  "gateway-httproute": { scenario: "gateway-matrix", gatewayRoute: "httproute" },
  "gateway-restart": { scenario: "gateway-restart" },
  protocols: { scenario: "protocols" },
  "protocols-gateway": { scenario: PROTOCOLS_WITH_A_PORT, via: "gateway" },
  servers: { scenario: "servers" },
  claims: { scenario: ALL_CLAIMS },
  incidents: { scenario: INCIDENTS },
} as const satisfies Record<string, { scenario: string | string[] } & RunOptions>;

export type RunName = keyof typeof RUNS;

interface Part {
  runs?: RunName[];
  /** The slow test files under `harness/`, without their ending. They follow the runs, which they may check. */
  tests?: string[];
}

/** The part whose tests create clusters of their own. */
export const OWN_CLUSTERS = "slow-lifecycle";

/** Each part can be a job of its own, and should take at most half an hour on 2 cores. */
export const PARTS: Record<string, Part> = {
  matrix: { runs: ["matrix"], tests: ["run/matrix", "run/fixes"] },
  "other-disruptions": { runs: ["other-disruptions"] },
  gateway: {
    runs: ["gateway-ingress", "gateway-httproute", "gateway-restart"],
    tests: ["workloads/gateway/traefik/matrix"],
  },
  protocols: { runs: ["protocols", "protocols-gateway"] },
  servers: { runs: ["servers"], tests: ["run/servers"] },
  claims: { runs: ["claims"], tests: ["claims/claims"] },
  incidents: { runs: ["incidents"], tests: ["run/incidents"] },
  "slow-trials": { tests: ["causes", "inconclusive", "unready"].map((name) => `run/trial/${name}`) },
  "slow-overload": { tests: ["run/trial/overload"] },
  "slow-disruptions": {
    tests: ["node/node-off", "pods", "undo/earlier-runs", "undo/outage"].map((name) => `disruption/${name}`),
  },
  "slow-verify": { tests: ["commands/verify", "commands/verify-drain", "commands/verify-hooks"] },
  "slow-services": {
    tests: ["commands/verify-services", "commands/verify-upgrade", "workloads/copy/egress/egress", "api/run"],
  },
  "slow-protocols": { tests: ["commands/protocols", "commands/verify-protocols"] },
  "slow-watch": { tests: ["commands/watch", "commands/watch-stops", "commands/explain", "traffic/k6"] },
  "slow-tune": { tests: ["commands/tune"] },
  "slow-gateway": { tests: ["workloads/gateway/traefik/traefik", "workloads/gateway/controller/controller"] },
  "slow-diagnose": { tests: ["commands/diagnose/diagnose", "diagnose/reproduce/sample"] },
  [OWN_CLUSTERS]: { tests: ["provision/spec", "provision/engine/engine-death", "provision/engine/running-engine"] },
};

/** Stands for every part that has only slow tests on the shared cluster. */
export const SLOW_CLUSTER = "slow-cluster";

/** A run, or the tests of a part. A night that was interrupted goes on with the first step that had not ended. */
export type Step = { name: RunName; files?: undefined } | { name: string; files: string[] };

/** The steps of these parts in the night's order, or of every part if none is named. */
export function stepsOfNight(wanted: string[]): Step[] {
  return Object.entries(PARTS).flatMap(([part, { runs = [], tests }]): Step[] => {
    const isSlowCluster = runs.length === 0 && part !== OWN_CLUSTERS;
    if (wanted.length > 0 && !wanted.includes(part) && !(isSlowCluster && wanted.includes(SLOW_CLUSTER))) return [];
    const files = tests?.map((file) => `harness/${file}.slow.cluster.test.ts`);
    const ofTests = files ? [{ name: runs.length > 0 ? `${part}-tests` : part, files }] : [];
    return [...runs.map((name) => ({ name })), ...ofTests];
  });
}

/** Names the night's folder to the slow tests, which then check its runs instead of making them again. */
export const NIGHT_VARIABLE = "DRAINLAB_NIGHT";

/** What became of a step. */
export interface StepResult {
  name: string;
  exitCode: number;
  summary: string;
  /** Plain text, for what is not green or has changed. */
  details: string;
  durationMs?: number;
}
