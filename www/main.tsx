import { render } from "preact";
import { App } from "./app/App";
import "./styles/base.css";
import "./styles/components.css";

// Taken before anything is rendered, so that the saved copy can never hold a user's data.
const pageSource = `<!doctype html>\n${document.documentElement.outerHTML}`;
const root = document.getElementById("app");
if (root) {
  root.replaceChildren();
  render(<App pageSource={pageSource} />, root);
}
