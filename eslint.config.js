import js from "@eslint/js";
import globals from "globals";
import tseslint from "typescript-eslint";

const tests = ["**/*.test.ts", "**/testing/**"];

// Data flows one way, as docs/architecture.md has it. A stored record must be enough to judge a run, so the pure folders
// never touch a cluster, and what records a run never judges it.
const FRONT = ["api", "cli", "vitest"];
const ON_A_CLUSTER = [...FRONT, "cluster", "disruption", "observe", "run", "traffic", "undo", "workload"];
/** Each may import those before it. */
const FROM_THE_RECORD = ["analysis", "compare", "report", "tune"];
const PURE = ["claims", "explain", "lint", "manifests", "record", "scenario", ...FROM_THE_RECORD];
const CLIENTS = ["@kubernetes/client-node", "execa", "undici"];

const downstreamOf = (folder) => FROM_THE_RECORD.slice(FROM_THE_RECORD.indexOf(folder) + 1);

/** Types may come from anywhere. */
const mayNotImport = (folder, others, packages = []) => ({
  files: [`harness/${folder}/**/*.ts`, ...(folder === "claims" ? ["scenarios/**/*.ts"] : [])],
  ignores: tests,
  rules: {
    "@typescript-eslint/no-restricted-imports": [
      "error",
      {
        paths: packages.map((name) => ({ name, allowTypeImports: true })),
        patterns: [
          {
            regex: `(\\.\\.|harness)/(${others.join("|")})/`,
            allowTypeImports: true,
            message: "That is against the flow of data: see docs/architecture.md.",
          },
        ],
      },
    ],
  },
});

export default tseslint.config(
  { ignores: ["dist", "reports"] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ["**/k6-*.js"], languageOptions: { globals: { __ENV: "readonly", open: "readonly" } } },
  {
    files: ["harness/**/*.ts", "apps/**/*.mts", "scenarios/**/*.ts", "{bench,nightly}/**/*.ts"],
    ignores: tests,
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  ...PURE.map((folder) => mayNotImport(folder, [...ON_A_CLUSTER, ...downstreamOf(folder)], CLIENTS)),
  ...ON_A_CLUSTER.filter((folder) => !FRONT.includes(folder)).map((folder) =>
    mayNotImport(folder, [...FRONT, ...FROM_THE_RECORD]),
  ),
);
