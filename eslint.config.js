import js from "@eslint/js";
import globals from "globals";
import tseslint from "typescript-eslint";

const tests = ["**/*.test.ts", "**/testing/**"];

// Data flows one way, as docs/architecture.md has it. A stored record must be enough to judge a run, so the pure folders
// never touch a cluster, and what records a run never judges it.
const FRONT = ["api", "cli", "vitest"];
const ON_A_CLUSTER = [...FRONT, "cluster", "disruption", "egress", "observe", "run", "traffic", "undo", "workload"];
/** Each may import those before it. */
const FROM_THE_RECORD = ["analysis", "compare", "report", "tune"];
const PURE = ["claims", "explain", "lint", "manifests", "record", "scenario", ...FROM_THE_RECORD];
const CLIENTS = ["@kubernetes/client-node", "execa", "node:child_process", "node:https", "node:net", "undici"];

const downstreamOf = (folder) => FROM_THE_RECORD.slice(FROM_THE_RECORD.indexOf(folder) + 1);

const filesOf = (folder) => [`harness/${folder}/**/*.ts`, ...(folder === "claims" ? ["scenarios/**/*.ts"] : [])];

/** Types may come from anywhere. */
function mayNotImport(files, folders, packages = []) {
  const forbidden = [`(^\\.|\\.\\.|harness)/(${folders.join("|")})/`, ...packages.map((name) => `^${name}($|/)`)];
  const regex = forbidden.join("|");
  const message = "That is against the flow of data: see docs/architecture.md.";
  return {
    files,
    ignores: tests,
    rules: {
      "@typescript-eslint/no-restricted-imports": ["error", { patterns: [{ regex, allowTypeImports: true, message }] }],
      // The rule above misses `import()`, and allows `import { type A }`, which still loads the module.
      "no-restricted-syntax": ["error", { selector: `ImportExpression[source.value=${new RegExp(regex)}]`, message }],
      "@typescript-eslint/no-import-type-side-effects": "error",
    },
  };
}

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
  // Every folder imports these, so they keep the rules of both kinds.
  mayNotImport(["harness/*.ts"], [...ON_A_CLUSTER, ...FROM_THE_RECORD], CLIENTS),
  ...PURE.map((folder) => mayNotImport(filesOf(folder), [...ON_A_CLUSTER, ...downstreamOf(folder)], CLIENTS)),
  ...ON_A_CLUSTER.filter((folder) => !FRONT.includes(folder)).map((folder) =>
    mayNotImport(filesOf(folder), [...FRONT, ...FROM_THE_RECORD]),
  ),
);
