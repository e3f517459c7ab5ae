// Everything a worker can be asked to do. Each view keeps its tasks in its own folder.
export { version } from "segfair";
export * from "../score/rehearsal";
export * from "../score/tasks";

// results
export { askStudy, holdStudy } from "../results/tasks";

// check
export * from "../check/tasks";

// quality
export * from "../quality/tasks";

// generate
export * from "../generate/tasks";
export * from "../generate/training-tasks";
