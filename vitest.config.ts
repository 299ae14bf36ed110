import { defineConfig } from "vitest/config";

// Load changes verdicts, so cluster tests run one at a time, and each project gets a vitest run of its own.
const onACluster = { fileParallelism: false, testTimeout: 900_000, hookTimeout: 1_800_000 };

const OWN_CLUSTERS = "harness/cluster/**/*.cluster.test.ts";

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "unit",
          include: ["{harness,apps}/**/*.test.ts"],
          exclude: ["**/*.cluster.test.ts"],
          testTimeout: 30_000,
        },
      },
      {
        test: {
          ...onACluster,
          name: "cluster",
          include: ["harness/**/*.cluster.test.ts"],
          exclude: [OWN_CLUSTERS],
          globalSetup: ["harness/testing/can-run-cluster.ts", "harness/testing/shared-cluster.ts"],
        },
      },
      {
        test: {
          ...onACluster,
          name: "lifecycle",
          include: [OWN_CLUSTERS],
          globalSetup: ["harness/testing/can-run-cluster.ts"],
        },
      },
    ],
  },
});
