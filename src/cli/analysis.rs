//! The flags that say how scores are grouped and compared, for `segfair score` and `segfair compare`.

use std::path::Path;

use anyhow::{Context, Result, bail};
use clap::Args;

use super::io::read_file;
use crate::settings::Settings;
use crate::{
    AnalysisOptions, ChosenGroups, ColumnBins, Criterion, EmptyMaskRule, EquityFormula, Hd95Variant, KeptName, Metric,
    PatientSource,
};

#[derive(Args)]
pub struct AnalysisArguments {
    /// A column to group by, `size` for the true structure's, or A+B for an intersection. Repeat for more
    /// [default: up to 8 columns with a few groups]
    #[arg(long, value_name = "COLUMN", help_heading = "Groups")]
    by: Vec<String>,
    /// The column of patient ids; `ids` for the case ids without eye, visit or slice; `prefix` for them without their
    /// last number; `none` if each case is a different patient
    /// [default: found from the columns and ids]
    #[arg(long, value_name = "COLUMN", help_heading = "Groups")]
    patient: Option<String>,
    /// Where a numeric column's bins start, as in age=50,65 [default: near its tertiles]
    #[arg(long, value_name = "COLUMN=EDGES", value_parser = parse_bins, help_heading = "Groups")]
    bins: Vec<ColumnBins>,
    /// Groups to take as one, as in race=Asian,Other. Repeat for more
    #[arg(long, value_name = "COLUMN=GROUPS", value_parser = parse_groups, help_heading = "Groups")]
    merge: Vec<ChosenGroups>,
    /// Groups whose cases count in Overall only, as in race=Other
    #[arg(long, value_name = "COLUMN=GROUPS", value_parser = parse_groups, help_heading = "Groups")]
    leave_out: Vec<ChosenGroups>,
    /// The metrics to compare between groups [default: dice,iou]
    #[arg(long, value_delimiter = ',', help_heading = "Groups")]
    metric: Vec<Metric>,
    /// The method to compare the others with [default: the first]
    #[arg(long, value_name = "NAME", help_heading = "Groups")]
    baseline: Option<String>,
    /// Add each case's mean over its structures, as one more structure
    #[arg(long, help_heading = "Groups")]
    mean_over_structures: bool,

    /// Also give each gap at equal `size` of the true structure, or at equal values of a column. Repeat for more
    #[arg(long, value_name = "size|COLUMN", help_heading = "Explaining and judging")]
    adjust: Vec<String>,
    /// Search all groups and their intersections for where a method scores worse
    #[arg(long, help_heading = "Explaining and judging")]
    weak_spots: bool,
    /// floor:dice=0.8 for every group's mean, gap:dice=0.05, or drop:dice=0.02 from the baseline. floor:cup:dice=0.8 is
    /// for one structure. Repeat for more. The exit status is 1 unless all pass
    #[arg(long, value_name = "KIND:METRIC=LIMIT", help_heading = "Explaining and judging")]
    criterion: Vec<Criterion>,
    /// The method that the criteria are for [default: all]
    #[arg(long, value_name = "NAME", help_heading = "Explaining and judging")]
    judge: Option<String>,

    /// [default: max]
    #[arg(long, value_name = "VARIANT", help_heading = "Conventions")]
    hd95: Option<Hd95Variant>,
    /// The penalty in the equity-scaled score [default: sd]
    #[arg(long, value_name = "FORMULA", help_heading = "Conventions")]
    equity: Option<EquityFormula>,
    /// [default: penalise]
    #[arg(long, value_name = "RULE", help_heading = "Conventions")]
    empty_masks: Option<EmptyMaskRule>,
    /// For the intervals and tests; 0 turns them off [default: 2000]
    #[arg(long, value_name = "N", help_heading = "Conventions")]
    resamples: Option<u32>,
    /// [default: 1]
    #[arg(long, help_heading = "Conventions")]
    seed: Option<u32>,
    /// Let shareable output hold a name that it would number, or call it SHOWN. Repeat for more
    #[arg(long, value_name = "NAME[=SHOWN]", help_heading = "Output")]
    keep_name: Vec<String>,
}

fn parse_bins(text: &str) -> Result<ColumnBins, &'static str> {
    let form = "write a column and its edges, as in age=50,65";
    let (column, edges) = text.rsplit_once('=').ok_or(form)?;
    let edges = edges.split(',').map(|edge| edge.trim().parse().ok().filter(|edge: &f64| edge.is_finite()));
    let edges: Vec<f64> = edges.collect::<Option<_>>().ok_or(form)?;
    // `62,5` is one number with a decimal comma, not two edges.
    if !edges.is_sorted_by(|a, b| a < b) {
        return Err("give the edges in rising order, with decimal points, as in age=50,62.5");
    }
    Ok(ColumnBins { column: column.into(), edges })
}

fn parse_groups(text: &str) -> Result<ChosenGroups, &'static str> {
    let form =
        "write a column and its groups, as in race=Asian,Other. Put double quotes around a group that holds a comma";
    let (column, groups) = text.split_once('=').ok_or(form)?;
    let mut reader = csv::ReaderBuilder::new().has_headers(false).trim(csv::Trim::All).from_reader(groups.as_bytes());
    let groups = reader.records().next().and_then(Result::ok).ok_or(form)?;
    Ok(ChosenGroups { column: column.into(), groups: groups.iter().map(String::from).collect() })
}

/// A name may itself hold `=`, as `lr=0.1` does, so the whole argument is kept too.
fn kept_names(argument: &str) -> impl Iterator<Item = KeptName> {
    let readings = argument.rsplit_once('=').into_iter().chain([(argument, argument)]);
    readings.map(|(name, shown_as)| KeptName { name: name.into(), shown_as: shown_as.into() })
}

pub fn read_settings(path: &Path) -> Result<Settings> {
    Settings::from_json(&read_file(path)?).with_context(|| path.display().to_string())
}

impl AnalysisArguments {
    /// The flags, over `base`.
    pub fn options(&self, base: AnalysisOptions) -> Result<AnalysisOptions> {
        let patient = self.patient.as_deref().map(|name| match name {
            "none" => PatientSource::None,
            "ids" => PatientSource::Ids,
            "prefix" => PatientSource::Prefix,
            column => PatientSource::Column(column.into()),
        });
        let by = (!self.by.is_empty()).then(|| self.by.iter().map(|name| vec![name.clone()]).collect());
        let options = AnalysisOptions {
            attributes: by.or(base.attributes),
            bins: [base.bins, self.bins.clone()].concat(),
            merged_groups: [base.merged_groups, self.merge.clone()].concat(),
            left_out_groups: [base.left_out_groups, self.leave_out.clone()].concat(),
            kept_names: base
                .kept_names
                .into_iter()
                .chain(self.keep_name.iter().map(String::as_str).flat_map(kept_names))
                .collect(),
            patient: patient.unwrap_or(base.patient),
            metrics: if self.metric.is_empty() { base.metrics } else { self.metric.clone() },
            baseline: self.baseline.clone().or(base.baseline),
            mean_over_structures: self.mean_over_structures || base.mean_over_structures,
            adjust: if self.adjust.is_empty() { base.adjust } else { self.adjust.clone() },
            weak_spots: self.weak_spots || base.weak_spots,
            criteria: if self.criterion.is_empty() { base.criteria } else { self.criterion.clone() },
            judged: self.judge.clone().or(base.judged),
            equity: self.equity.unwrap_or(base.equity),
            hd95: self.hd95.unwrap_or(base.hd95),
            empty_masks: self.empty_masks.unwrap_or(base.empty_masks),
            seed: self.seed.unwrap_or(base.seed),
            resamples: self.resamples.unwrap_or(base.resamples),
        };
        if self.hd95.is_some_and(|asked| asked != options.hd95_in_force()) {
            bail!("FairSeg's empty-mask rule comes with pooled HD95. Leave out --hd95");
        }
        options.check()?;
        Ok(options)
    }
}
