// Running other programs from the build scripts.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";

export const projectRoot = path.resolve(import.meta.dirname, "..");

type Environment = NodeJS.ProcessEnv;

/** Runs a program, and stops the script if it fails. */
export function run(program: string, args: string[], env: Environment = process.env, cwd = projectRoot): void {
  const { status, error } = spawnSync(program, args, { cwd, env, stdio: "inherit" });
  if (status !== 0) {
    console.error(`Failed: ${[program, ...args].join(" ")}${error ? ` (${error.message})` : ""}`);
    process.exit(status ?? 1);
  }
}

/** The scripts are started by npm, which says where it is. On Windows its name alone cannot be run. */
export function npm(args: string[], env: Environment = process.env, cwd = projectRoot): void {
  const script = process.env.npm_execpath;
  run(script ? process.execPath : "npm", script ? [script, ...args] : args, env, cwd);
}

/** Runs the command line of an installed npm package. */
export function runPackage(command: string, args: string[], env: Environment = process.env): void {
  npm(["exec", "--no", "--", command, ...args], env);
}

export function output(program: string, args: string[], env: Environment = process.env): string {
  return execFileSync(program, args, { cwd: projectRoot, env, encoding: "utf8", maxBuffer: 1 << 28 }).trim();
}

export function executableName(name: string): string {
  return process.platform === "win32" ? `${name}.exe` : name;
}

export function findOnPath(name: string, env: Environment = process.env): string | undefined {
  return (env.PATH ?? "")
    .split(path.delimiter)
    .map((folder) => path.join(folder, executableName(name)))
    .find((candidate) => existsSync(candidate));
}

/** Gives false where that is not possible: without apt, or without being root. */
export function installDebianPackage(name: string): boolean {
  if (process.getuid?.() !== 0 || !findOnPath("apt-get")) return false;
  run("apt-get", ["update"]);
  run("apt-get", ["install", "-y", "--no-install-recommends", name]);
  return true;
}
