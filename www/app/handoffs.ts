// What one view passes to another. Views never import each other.
import { computed, effect, untracked } from "@preact/signals";
import { offerCohort } from "../check/state";
import type { CompareSamples } from "../components/mask-set";
import { compareSamples } from "../quality/state";
import { ask, shown, study } from "../score/results/state";
import { openView } from "./navigation";

export const sendToQuality: CompareSamples = (samples, training) => {
  compareSamples(samples, training);
  openView("quality");
};

// Printed tables are compared with the scored study, as it is grouped now.
const chosen = computed(() => shown.value?.chosen);
effect(() => {
  const [scored] = [study.value, chosen.value];
  untracked(() => offerCohort(scored && { study: scored, means: () => ask("cohortMeans") }));
});
