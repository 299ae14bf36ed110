import { defineConfig } from "vitest/config";

// Load changes verdicts, so cluster tests run one at a time, and each project gets a vitest run of its own.
const onACluster = { fileParallelism: false, testTimeout: 900_000, hookTimeout: 1_800_000 };

const OWN_CLUSTERS = "harness/provision/**";
const CAN_RUN = "harness/testing/can-run-cluster.ts";

/** One project for the tests that share a cluster, and one for those that create their own. */
const clusterProjects = (prefix: string, files: string, exclude: string[]) => [
  {
    test: {
      ...onACluster,
      name: `${prefix}cluster`,
      include: [`harness/**/${files}`],
      exclude: [OWN_CLUSTERS, ...exclude],
      setupFiles: ["harness/vitest/index.ts"],
      globalSetup: [CAN_RUN, "harness/testing/shared-cluster.ts"],
    },
  },
  {
    test: {
      ...onACluster,
      name: `${prefix}lifecycle`,
      include: [`${OWN_CLUSTERS}/${files}`],
      exclude,
      globalSetup: [CAN_RUN],
    },
  },
];

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "unit",
          include: ["{harness,apps,action,nightly,scripts}/**/*.test.ts"],
          exclude: ["**/*.cluster.test.ts"],
          testTimeout: 30_000,
          // The default leaves one core idle, which on two doubles the time.
          maxWorkers: "100%",
        },
      },
      ...clusterProjects("", "*.cluster.test.ts", ["**/*.slow.cluster.test.ts"]),
      ...clusterProjects("slow-", "*.slow.cluster.test.ts", []),
      {
        test: {
          name: "guest",
          include: ["guest/parts/*.test.ts"],
          fileParallelism: false,
          // The guest's clock is slowed, and a test may first have to build what it starts from.
          testTimeout: 5 * 3_600_000,
          disableConsoleIntercept: true,
        },
      },
    ],
  },
});
