//! The reporting side of `segfair score`, and `segfair compare`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use rayon::prelude::*;
use segfair::fairness::equity::EquityFormula;
use segfair::fairness::results::Analysis;
use segfair::fairness::{Analyser, AnalysisOptions, ColumnBins, EmptyMaskRule, Hd95Variant, Metric, PatientSource};
use segfair::report::document::Document;
use segfair::report::{self, ExportFormat};
use segfair::scores::{Study, per_case_csv};
use segfair::settings::Settings;

use crate::io::{print, read_file, write_file};

#[derive(Args)]
pub struct AnalysisArguments {
    /// A column to group by, or A+B for an intersection. Repeat for more [default: every column with a few groups]
    #[arg(long, value_name = "COLUMN", help_heading = "Groups")]
    by: Vec<String>,
    /// The column of patient ids; `ids` to take them from the case ids; `none` if every case is another patient
    /// [default: found from the columns and ids]
    #[arg(long, value_name = "COLUMN", help_heading = "Groups")]
    patient: Option<String>,
    /// Where a numeric column's bins start, as in age=50,65 [default: near its tertiles]
    #[arg(long, value_name = "COLUMN=EDGES", value_parser = parse_bins, help_heading = "Groups")]
    bins: Vec<ColumnBins>,
    /// The metrics to compare between groups [default: dice,iou]
    #[arg(long, value_delimiter = ',', help_heading = "Groups")]
    metric: Vec<Metric>,
    /// The method to compare the others with [default: the first]
    #[arg(long, value_name = "NAME", help_heading = "Groups")]
    baseline: Option<String>,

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

    /// Print the whole analysis as JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Print every table, and what the other conventions would change
    #[arg(long, conflicts_with = "json", help_heading = "Output")]
    details: bool,
    /// Save each case's scores, which `segfair compare` reads
    #[arg(long, value_name = "FILE.csv", help_heading = "Output")]
    per_case: Option<PathBuf>,
    /// Save the analysis as .csv, .json, .tex, .md or .html. Repeat for more. HTML is always shareable
    #[arg(long, value_name = "FILE", value_parser = parse_export, help_heading = "Output")]
    export: Vec<(PathBuf, ExportFormat)>,
    /// Leave ids, file names and groups of fewer than 5 patients out of all output but --per-case
    #[arg(long, help_heading = "Output")]
    shareable: bool,
}

fn parse_bins(text: &str) -> Result<ColumnBins, &'static str> {
    let form = "write a column and its edges, as in age=50,65";
    let (column, edges) = text.rsplit_once('=').ok_or(form)?;
    let edges = edges.split(',').map(|edge| edge.trim().parse().ok().filter(|edge: &f64| edge.is_finite()));
    Ok(ColumnBins { column: column.into(), edges: edges.collect::<Option<_>>().ok_or(form)? })
}

fn parse_export(text: &str) -> Result<(PathBuf, ExportFormat), &'static str> {
    let format = match Path::new(text).extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("csv") => ExportFormat::Csv,
        Some("json") => ExportFormat::Json,
        Some("tex") => ExportFormat::Latex,
        Some("md") => ExportFormat::Markdown,
        Some("html") => ExportFormat::Html,
        _ => return Err("end the name in .csv, .json, .tex, .md or .html"),
    };
    Ok((text.into(), format))
}

pub fn save(path: &Path, text: &str) -> Result<()> {
    write_file(path, text.as_bytes())
}

/// Refuses to write over a file that the run reads.
pub fn protect<'a, 'b>(
    inputs: impl IntoIterator<Item = &'a Path>,
    outputs: impl IntoIterator<Item = &'b PathBuf>,
) -> Result<()> {
    let inputs: Vec<PathBuf> = inputs.into_iter().filter_map(|input| input.canonicalize().ok()).collect();
    match outputs.into_iter().find(|output| output.canonicalize().is_ok_and(|output| inputs.contains(&output))) {
        Some(output) => bail!("{}: this is an input, and would be overwritten. Choose another name", output.display()),
        None => Ok(()),
    }
}

pub fn read_settings(path: &Path) -> Result<Settings> {
    Settings::from_json(&read_file(path)?).with_context(|| path.display().to_string())
}

fn analyse(analyser: &Analyser) -> Result<Analysis> {
    let parts = (0..analyser.part_count()).into_par_iter().map(|part| analyser.breakdown(part));
    Ok(analyser.assemble(parts.collect::<Result<_, _>>()?))
}

impl AnalysisArguments {
    /// The flags, over `base`. Call it before scoring: it also refuses output paths that cannot work.
    pub fn options(&self, base: AnalysisOptions) -> Result<AnalysisOptions> {
        let outputs: Vec<&PathBuf> = self.outputs().collect();
        for (index, path) in outputs.iter().enumerate() {
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
            if let Some(folder) = folder.filter(|folder| !folder.is_dir()) {
                bail!("{}: there is no folder {}. Create it first", path.display(), folder.display());
            } else if path.is_dir() || outputs[..index].contains(path) {
                bail!("{}: this is a folder or another output. Give each output a file of its own", path.display());
            }
        }
        let patient = self.patient.as_deref().map(|name| match name {
            "none" => PatientSource::None,
            "ids" => PatientSource::Ids,
            column => PatientSource::Column(column.into()),
        });
        let by = (!self.by.is_empty()).then(|| self.by.iter().map(|name| vec![name.clone()]).collect());
        let options = AnalysisOptions {
            attributes: by.or(base.attributes),
            bins: [base.bins, self.bins.clone()].concat(),
            patient: patient.unwrap_or(base.patient),
            metrics: if self.metric.is_empty() { base.metrics } else { self.metric.clone() },
            baseline: self.baseline.clone().or(base.baseline),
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

    fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.per_case.iter().chain(self.export.iter().map(|(path, _)| path))
    }

    pub fn protect_inputs<'a>(&self, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
        protect(inputs, self.outputs())
    }

    /// Saves the per-case scores first, so that no later error loses them.
    pub fn report(&self, study: &Study, options: &AnalysisOptions) -> Result<()> {
        if let Some(path) = &self.per_case {
            save(path, &per_case_csv(study, options.hd95_in_force()))?;
        }
        let new_analyser = |shareable: bool| {
            let analyser = Analyser::new(study, options)?;
            if shareable { analyser.into_shareable() } else { Ok(analyser) }
        };
        let analyser = new_analyser(self.shareable)?;
        let analysis = analyse(&analyser)?;
        let output = if self.json {
            report::export(&analysis, ExportFormat::Json)
        } else {
            let mut document = Document::new(&analysis);
            // The other conventions average over other cases, which the shareable groups were not checked against.
            if self.details && !self.shareable {
                document
                    .sections
                    .push(report::conventions::section(&analysis.overview, &analyser.convention_effects()));
            }
            report::text(&document, self.details)
        };
        print(&output)?;
        for (path, format) in &self.export {
            let shared = (format.is_always_shareable() && !self.shareable).then(|| analyse(&new_analyser(true)?));
            save(path, &report::export(shared.transpose()?.as_ref().unwrap_or(&analysis), *format))?;
        }
        Ok(())
    }
}
