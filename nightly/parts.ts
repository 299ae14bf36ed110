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

/** vitest's projects. The tests of the last create clusters of their own. */
export const TESTS = ["slow-cluster", "slow-lifecycle"] as const;

/** Names the night's folder to the slow tests, which then check its runs instead of making them again. */
export const NIGHT_VARIABLE = "DRAINLAB_NIGHT";

/** What became of a run or of a project of tests. */
export interface Part {
  name: string;
  exitCode: number;
  summary: string;
  /** Plain text, for what is not green or has changed. */
  details: string;
}
