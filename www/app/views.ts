import { type FunctionComponent, h } from "preact";
import { CheckView } from "../check/CheckView";
import { GenerateView } from "../generate/GenerateView";
import { QualityView } from "../quality/QualityView";
import { ScoreView } from "../score/ScoreView";
import { sendToQuality } from "./handoffs";

export interface View {
  /** The address fragment that opens it. */
  id: string;
  label: string;
  Component: FunctionComponent;
}

export const views: [View, ...View[]] = [
  { id: "score", label: "Score masks", Component: ScoreView },
  { id: "check", label: "Check a table", Component: CheckView },
  { id: "quality", label: "Synthesis quality", Component: QualityView },
  { id: "generate", label: "Generate", Component: () => h(GenerateView, { onCompare: sendToQuality }) },
];
