import "./internal-node.js";

export * from "./public.js";
export { scoreFolder } from "./score-folder.js";
