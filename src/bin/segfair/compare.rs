//! `segfair compare`: the analysis of `segfair score`, from tables of per-case scores.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use segfair::cohort::{Choices, MissingRule};
use segfair::report::prose;
use segfair::scores::PoolOptions;
use segfair::settings::Settings;
use segfair::text::escape;

use crate::analysis::{AnalysisArguments, protect, read_settings, save};
use crate::score::named_path;
use crate::score_tables;

#[derive(Args)]
pub struct CompareArguments {
    /// Tables of per-case scores, from `segfair score --per-case` or another tool. NAME names the table's method
    #[arg(required = true, value_name = "[NAME=]TABLE")]
    tables: Vec<String>,
    /// A table of the cases' attributes. It fills the gaps in the score tables' columns, and may not contradict them
    #[arg(long, value_name = "TABLE")]
    cases: Option<PathBuf>,
    /// The case table's column of ids [default: the one that matches]
    #[arg(long, value_name = "COLUMN", requires = "cases")]
    id_column: Option<String>,
    /// Each table is a site with its own case and patient ids
    #[arg(long)]
    sites: bool,
    /// What to do with a case that some method has no score for
    #[arg(long)]
    missing: Option<MissingRule>,
    /// [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Replay a saved analysis on the same tables. Other flags override it
    #[arg(long, value_name = "FILE.json")]
    settings: Option<PathBuf>,
    #[command(flatten)]
    analysis: AnalysisArguments,
    /// Save the analysis options and the inputs' hashes, for --settings
    #[arg(long, value_name = "FILE.json", help_heading = "Output")]
    save_settings: Option<PathBuf>,
}

pub fn run(arguments: &CompareArguments) -> Result<()> {
    let settings = arguments.settings.as_deref().map(read_settings).transpose()?;
    let options =
        arguments.analysis.options(settings.as_ref().map(|saved| saved.analysis.clone()).unwrap_or_default())?;
    let missing = arguments.missing.or(settings.as_ref().and_then(|saved| saved.reading.missing));
    rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.unwrap_or(0)).build_global()?;
    let tables = arguments.tables.iter().map(|table| named_path(table).1);
    let tables = tables.chain(arguments.cases.as_deref());
    arguments.analysis.protect_inputs(tables.clone().chain(arguments.settings.as_deref()))?;
    protect(tables, &arguments.save_settings)?;
    let missing_as_zero = missing == Some(MissingRule::Zero);
    let pooling = PoolOptions { separate_sites: arguments.sites, missing_as_zero, ..PoolOptions::default() };
    let pooled = score_tables::read_pooled(&arguments.tables, pooling)?;
    if let (None, Some(first)) = (missing, pooled.unmatched.first()) {
        bail!("case {:?}: {} Pass --missing skip to leave such cases out, or --missing zero", first.id, first.cause);
    }
    let mut study = pooled.study;
    if let Some(path) = &arguments.cases {
        score_tables::add_cases(&mut study, path, arguments.id_column.as_ref())?;
    }
    for line in prose::particulars(&study.failed_cases, &study.notes) {
        eprintln!("{}", escape::line(&line));
    }
    arguments.analysis.report(&study, &options)?;
    if let Some(path) = &arguments.save_settings {
        save(
            path,
            &Settings::new(Choices { missing, ..Choices::default() }, options, study.input_hashes.clone()).to_json(),
        )?;
    }
    match settings.and_then(|settings| settings.difference(&study)) {
        Some(difference) => bail!("{difference}. Give the same tables, or leave out --settings"),
        None => Ok(()),
    }
}
