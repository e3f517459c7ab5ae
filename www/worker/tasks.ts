// Everything a worker can be asked to do.
export { version } from "segfair/internal";
export * from "./tasks/check";
export * from "./tasks/generate";
export * from "./tasks/quality";
export * from "./tasks/score";
export * from "./tasks/study";
export * from "./tasks/training";
export * from "./tasks/warm-up";
