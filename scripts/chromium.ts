// Finds a Chromium for the browser tests and benchmarks.
import { existsSync } from "node:fs";
import { chromium, type LaunchOptions } from "@playwright/test";
import { findOnPath, installDebianPackage, runPackage } from "./shell.ts";

function findChromium(): string | undefined {
  const installed = ["chromium", "chromium-browser", "google-chrome"].map((name) => findOnPath(name));
  return [process.env.CHROMIUM, ...installed, chromium.executablePath()].find((file) => file && existsSync(file));
}

export function installChromiumIfMissing(): void {
  if (findChromium()) return;
  if (!installDebianPackage("chromium")) runPackage("playwright", ["install", "chromium"]);
}

export function launchOptions(): LaunchOptions {
  // The flag offers a software adapter where there is no GPU, so the WGSL kernels always run.
  return { executablePath: findChromium(), args: ["--enable-unsafe-webgpu"] };
}
