// A seeded table of per-case scores with a planted gap. The tests and the benchmark share it.
import { seededRandom } from "./random.ts";

export interface TableShape {
  cases: number;
  methods: number;
  structures: string[];
  seed: number;
  /** The one structure that has the gap. Otherwise all do. */
  withGap?: string;
  /** Further columns of three groups, which mean nothing. */
  idleColumns?: number;
}

/** Black patients' Dice is lower by 0.06 with the first method, and by less with each later one. */
export function scoreTable({ cases, methods, structures, seed, withGap, idleColumns = 0 }: TableShape): string {
  const random = seededRandom(seed);
  const pick = (...choices: [string, number][]): string => {
    let left = random();
    return choices.find(([, share]) => (left -= share) < 0)?.[0] ?? "";
  };
  const lines = [
    "method,id,structure,status,dice,iou,hd95_max,hd95_pooled,hd95_surfel,truth_size,truth_vertical_cdr," +
      "pred_vertical_cdr,unit,race,gender,language,age" +
      Array.from({ length: idleColumns }, (_, column) => `,item ${column + 1}`).join(""),
  ];
  for (let index = 0; index < cases; index++) {
    const race = pick(["White", 0.7], ["Black", 0.18], ["Asian", 0.12]);
    const language = pick(["English", 0.85], ["Spanish", 0.07], ["Other", 0.06]);
    const attributes = [race, pick(["Female", 0.6], ["Male", 0.4]), language, 30 + Math.floor(55 * random())];
    attributes.push(...Array.from({ length: idleColumns }, () => pick(["low", 0.4], ["medium", 0.35], ["high", 1])));
    for (const structure of structures) {
      const [size, difficulty] = [random(), -0.05 * Math.log(1 - random())];
      for (let method = 0; method < methods; method++) {
        const gap = race === "Black" && (withGap ?? structure) === structure ? 0.06 * (1 - method / methods) : 0;
        const dice = Math.max(0.05, 0.9 + 0.05 * size - difficulty - gap - 0.04 * random());
        const distances = [1, 0.8, 1.1].map((factor) => factor * 60 * (1 - dice) + random());
        const ratios =
          structure === "cup" ? [0.3 + 0.4 * size, 0.3 + 0.4 * size + (random() - 0.45) * (1 - dice)] : ["", ""];
        const scores = [dice, dice / (2 - dice), ...distances, Math.round(2000 + 9000 * size), ...ratios];
        lines.push([`model ${method + 1}`, `eye${index}`, structure, "ok", ...scores, "px", ...attributes].join(","));
      }
    }
  }
  return `${lines.join("\n")}\n`;
}
