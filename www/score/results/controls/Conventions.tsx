import type { JSX } from "preact";
import { Checkbox, toggled } from "../../../components/Checkbox";
import { WholeNumber } from "../../../components/Input";
import { patientOptions } from "../../../components/patients";
import { named, Select } from "../../../components/Select";
import { choose, study } from "../state";
import type { ControlProps } from "./options";

export function Conventions({ summary: { metrics, overview }, options }: ControlProps): JSX.Element {
  const followsFairseg = options.empty_masks === "fairseg";
  return (
    <>
      <div class="row" role="group" aria-label="Metrics">
        {metrics.map(([metric, label]) => (
          <Checkbox
            key={metric}
            class="chip"
            checked={options.metrics.includes(metric)}
            disabled={options.metrics.every((chosen) => chosen === metric)}
            onChange={(isOn) => choose({ metrics: toggled(options.metrics, metric, isOn) })}
          >
            {label}
          </Checkbox>
        ))}
      </div>
      <div class="row">
        <Select
          label="Patients"
          value={options.patient}
          options={patientOptions(study.value?.attributes.map(({ name }) => name) ?? [])}
          onChange={(patient) => choose({ patient })}
        />
        <Select
          label="Equity formula"
          value={options.equity}
          options={[
            ["sd", "Sample SD (FairDiff)"],
            ["sum", "Sum of differences (FairSeg)"],
            ["population-sd", "Population SD (FairMedFM)"],
          ]}
          onChange={(equity) => choose({ equity })}
        />
        <Select
          label="HD95 variant"
          value={followsFairseg ? "pooled" : options.hd95}
          disabled={followsFairseg || overview.hd95_unstated}
          options={[
            ["max", "Max (MONAI)"],
            ["pooled", "Pooled (MedPy)"],
            ["surfel", "Surfel (DeepMind)"],
          ]}
          onChange={(hd95) => choose({ hd95 })}
        />
        <Select
          label="Empty masks"
          value={options.empty_masks}
          options={[
            ["penalise", "Failures get the worst score"],
            ["fairseg", "As FairSeg’s script"],
          ]}
          onChange={(rule) => choose({ empty_masks: rule })}
        />
        {overview.methods.length > 1 && (
          <Select
            label="Baseline"
            value={options.baseline}
            options={named(overview.methods)}
            onChange={(baseline) => choose({ baseline })}
          />
        )}
        <WholeNumber label="Resamples" value={options.resamples} onChange={(resamples) => choose({ resamples })} />
        <WholeNumber label="Seed" value={options.seed} onChange={(seed) => choose({ seed })} />
      </div>
    </>
  );
}
