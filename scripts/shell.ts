// Running other programs from the build scripts.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";

export const projectRoot = path.resolve(import.meta.dirname, "..");

type Environment = NodeJS.ProcessEnv;

/** Runs a program in the project's root, and stops the script if it fails. */
export function run(program: string, args: string[], env: Environment = process.env): void {
  const { status, error } = spawnSync(program, args, { cwd: projectRoot, env, stdio: "inherit" });
  if (status !== 0) {
    console.error(`Failed: ${[program, ...args].join(" ")}${error ? ` (${error.message})` : ""}`);
    process.exit(status ?? 1);
  }
}

/** Runs the command line of an installed npm package. */
export function runPackage(command: string, args: string[], env: Environment = process.env): void {
  run(process.execPath, [process.env.npm_execpath ?? "npm", "exec", "--no", "--", command, ...args], env);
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
