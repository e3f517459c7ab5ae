import type { Problem } from "segfair/internal";

export type Request = { core: WebAssembly.Module } | { id: number; task: string; args: unknown[] };

export type Reply =
  { id: number; value: unknown } | { id: number; error: string; crashed: boolean; problem: Problem | undefined };
