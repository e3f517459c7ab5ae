import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { download } from "../components/download";
import { HiddenFilesNote } from "./HiddenFilesNote";
import { currentViewId } from "./navigation";
import { views } from "./views";

export function App({ pageSource }: { pageSource: string }): JSX.Element {
  const current = views.find(({ id }) => id === currentViewId.value) ?? views[0];
  useLayoutEffect(() => {
    document.title = `${current.label} · segfair`;
    scrollTo(0, 0);
  }, [current]);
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
        <HiddenFilesNote viewId={current.id} />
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
