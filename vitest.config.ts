import { defineConfig } from "vitest/config";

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
    ],
  },
});
