import js from "@eslint/js";
import globals from "globals";
import tseslint from "typescript-eslint";

const tests = ["**/*.test.ts", "**/testing/**"];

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
  {
    // A stored record must be enough to judge a run, so these folders never touch a cluster.
    files: [
      "harness/{analysis,claims,compare,explain,lint,manifests,report,record,scenario,tune}/**/*.ts",
      "scenarios/**/*.ts",
    ],
    ignores: tests,
    rules: {
      "no-restricted-imports": [
        "error",
        {
          paths: [{ name: "@kubernetes/client-node", allowTypeImports: true }, "execa", "undici"],
          patterns: ["api", "cli", "cluster", "disruption", "observe", "run", "traffic", "undo", "workload"].map(
            (dir) => `**/${dir}/*`,
          ),
        },
      ],
    },
  },
);
