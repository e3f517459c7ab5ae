import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

/** Imports run one way: app, then views, then worker and components. */
const importsNoView = {
  files: ["www/{check,quality,generate,components,worker/tasks}/**/*.{ts,tsx}"],
  rules: {
    "no-restricted-imports": ["error", { patterns: [{ regex: "\\.\\./(app|score|results|check|quality|generate)/" }] }],
  },
};

export default defineConfig(
  globalIgnores(["dist", "pkg", "target", "test-results"]),
  {
    files: ["**/*.{ts,tsx}"],
    extends: [js.configs.recommended, typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
  importsNoView,
);
