import type { JSX } from "preact";
import { download } from "../components/download";
import { mayLackFiles } from "../components/DropZone";
import { Notice } from "../components/Notice";
import { currentViewId } from "./navigation";
import "./unsaved";
import { views } from "./views";

export function App({ pageSource }: { pageSource: string }): JSX.Element {
  const current = views.find(({ id }) => id === currentViewId.value) ?? views[0];
  return (
    <>
      <header class="masthead">
        <span class="wordmark">segfair</span>
        <nav aria-label="Views">
          {views.map(({ id, label }) => (
            <a key={id} href={`#${id}`} aria-current={id === current.id ? "page" : undefined}>
              {label}
            </a>
          ))}
        </nav>
        <span class="promise">Your files stay on this computer</span>
      </header>
      <main>
        {mayLackFiles.value && (
          <Notice>
            When several things are dropped on a page opened from disk, this browser hides files whose names Windows
            forbids, such as <code>12:30.png</code>. If yours have such names, drop one folder at a time.
          </Notice>
        )}
        <current.Component />
      </main>
      <footer>
        <p>
          This page sends nothing and stores nothing. The browser blocks its requests, and it works with the network
          off.{" "}
          <button class="link" onClick={() => download("segfair.html", pageSource, "text/html")}>
            Save this page for offline use
          </button>
        </p>
        <p>A research tool, not a medical device.</p>
      </footer>
    </>
  );
}
