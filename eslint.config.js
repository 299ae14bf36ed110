import js from "@eslint/js";
import globals from "globals";
import tseslint from "typescript-eslint";

const tests = ["**/*.test.ts", "**/testing/**"];

export default tseslint.config(
  { ignores: ["dist", "reports"] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    rules: {
      "no-restricted-syntax": [
        "error",
        { selector: "ObjectExpression > SpreadElement > ObjectExpression", message: "List the fields in place." },
      ],
    },
  },
  { files: ["**/k6-*.js"], languageOptions: { globals: { __ENV: "readonly", open: "readonly" } } },
  {
    files: ["harness/**/*.ts", "apps/**/*.mts", "scenarios/**/*.ts", "{bench,guest,nightly}/**/*.ts"],
    ignores: tests,
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      // `import { type A }` still loads the module.
      "@typescript-eslint/no-import-type-side-effects": "error",
    },
  },
);
