/** Each view's id and link, the button that starts its example, and text that only a finished one shows. */
export const examples = [
  { id: "score", view: "Score masks", button: "Try the example", finished: ["There is a gap by site"] },
  {
    id: "check",
    view: "Check a table",
    button: "Try the FairDiff paper’s tables",
    finished: ["360 of 360 scores checked", "follow the formula sd"],
  },
  { id: "quality", view: "Synthesis quality", button: "Try an example", finished: ["Both sets on a plane"] },
  { id: "generate", view: "Generate", button: "Generate", finished: ["24 masks from"] },
];
