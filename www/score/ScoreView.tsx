import type { JSX } from "preact";

export function ScoreView(): JSX.Element {
  return <h1>Does the model serve every group equally?</h1>;
}
