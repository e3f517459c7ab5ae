// Everything a worker can be asked to do.
export { version } from "segfair";
export * from "../score/rehearsal";
export * from "../score/tasks";

// results
export { askStudy, holdStudy } from "../results/tasks";

export * from "./tasks/check";
export * from "./tasks/generate";
export * from "./tasks/quality";
export * from "./tasks/training";
