import "./internal-browser.js";

export * from "./public.js";
