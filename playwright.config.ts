import { defineConfig } from "@playwright/test";
import { launchOptions } from "./scripts/chromium.ts";

export default defineConfig({
  testDir: "tests/browser",
  timeout: 180_000,
  expect: { timeout: 30_000 },
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  use: { launchOptions: launchOptions(), viewport: { width: 1280, height: 800 }, actionTimeout: 30_000 },
});
