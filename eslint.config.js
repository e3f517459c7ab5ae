import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

/** Imports run one way: app, then views, then worker and components. */
const importsNoView = {
  files: ["www/{score,check,quality,generate,components,worker}/**/*.{ts,tsx}"],
  rules: {
    "no-restricted-imports": ["error", { patterns: [{ regex: "\\.\\./(app|score|check|quality|generate)/" }] }],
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
