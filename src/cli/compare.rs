//! `segfair compare`: the analysis of `segfair score`, from tables of per-case scores.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;

use super::Exit;
use super::analysis::{AnalysisArguments, read_settings};
use super::reporting::OutputArguments;
use super::score::named_inputs;
use crate::intake::{Choices, MissingRule};
use crate::native::{Disk, Input, score_tables};
use crate::report::prose;
use crate::settings::Settings;
use crate::study::PoolOptions;
use crate::{NameKind, Rename};

#[derive(Args)]
pub struct CompareArguments {
    /// Tables of per-case scores, from `segfair score --per-case` or another tool, nnU-Net's summary.json, or a folder
    /// of them. NAME names the table's method
    #[arg(required = true, value_name = "[NAME=]TABLE")]
    tables: Vec<String>,
    /// A table of the cases' attributes. It fills the gaps in the score tables' columns, and may not contradict them.
    /// Repeat for more
    #[arg(long, value_name = "TABLE")]
    cases: Vec<PathBuf>,
    /// The column of ids, in each table that has it [default: found from the headings and the cells]
    #[arg(long, value_name = "COLUMN")]
    id_column: Option<String>,
    /// Each table is a site with its own case and patient ids
    #[arg(long)]
    sites: bool,
    /// Methods that get one name are one method. Repeat for more
    #[arg(long, value_name = "OLD=NEW", value_parser = parse_rename)]
    rename_method: Vec<(String, String)>,
    /// Sites that get one name share their case and patient ids. Tables without a `site` column are "site 1" and so on
    #[arg(long, value_name = "OLD=NEW", value_parser = parse_rename)]
    rename_site: Vec<(String, String)>,
    /// Structures that get one name are one structure
    #[arg(long, value_name = "OLD=NEW", value_parser = parse_rename)]
    rename_structure: Vec<(String, String)>,
    /// Structures that the tables name differently are different ones
    #[arg(long)]
    distinct_structures: bool,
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
    #[command(flatten)]
    outputs: OutputArguments,
}

pub fn parse_rename(text: &str) -> Result<(String, String), &'static str> {
    let names = text.rsplit_once('=').filter(|(from, to)| !from.is_empty() && !to.trim().is_empty());
    names.map(|(from, to)| (from.into(), to.into())).ok_or("write the old name and the new one, as in OC=cup")
}

impl CompareArguments {
    /// The flags, over `base`.
    fn pooling(&self, base: PoolOptions, missing: Option<MissingRule>) -> PoolOptions {
        let kinds = [NameKind::Method, NameKind::Site, NameKind::Structure];
        let lists = kinds.into_iter().zip([&self.rename_method, &self.rename_site, &self.rename_structure]);
        let renames = lists
            .flat_map(|(of, list)| list.iter().cloned().map(move |(from, to)| Rename { of, table: None, from, to }));
        PoolOptions {
            renames: base.renames.into_iter().chain(renames).collect(),
            separate_sites: self.sites || base.separate_sites,
            distinct_structures: self.distinct_structures || base.distinct_structures,
            missing_as_zero: missing.map(|rule| rule == MissingRule::Zero).or(base.missing_as_zero),
            id_column: self.id_column.clone().or(base.id_column),
            ..base
        }
    }
}

pub fn run(arguments: &CompareArguments) -> Result<Exit> {
    let saved = arguments.settings.as_deref().map(read_settings).transpose()?;
    let options = arguments.analysis.options(saved.as_ref().map(|saved| saved.analysis.clone()).unwrap_or_default())?;
    let missing = arguments.missing.or(saved.as_ref().and_then(|saved| saved.reading.missing));
    let mut pooling =
        arguments.pooling(saved.as_ref().and_then(|saved| saved.pooling.clone()).unwrap_or_default(), missing);
    rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.unwrap_or(0)).build_global()?;
    let mut disk = Disk::default();
    let case_tables =
        score_tables::read_case_tables(&Vec::from_iter(arguments.cases.iter().map(Input::from)), &mut disk)?;
    let inputs = named_inputs(&arguments.tables);
    let tables: Vec<PathBuf> = inputs.iter().flat_map(|(_, input)| score_tables::files_of(input.name())).collect();
    let tables = tables.iter().map(PathBuf::as_path);
    arguments.outputs.check_paths(tables.chain(disk.paths()).chain(arguments.settings.as_deref()))?;

    let pooled = score_tables::read_pooled(&inputs, &case_tables, &mut pooling)?;
    score_tables::check_matched(&pooled, &pooling)?;
    let study = pooled.study;
    arguments.outputs.tell_notes(prose::particulars(&study.failed_cases, &study.notes));
    let settings = Settings::new(Choices { missing, ..Choices::default() }, options, study.input_hashes.clone());
    let exit = arguments.outputs.write(&study, &Settings { pooling: Some(pooling), ..settings })?;
    match saved.and_then(|saved| saved.difference(&study.input_hashes)) {
        Some(difference) => bail!("{difference}. Give the same tables, or leave out --settings"),
        None => Ok(exit),
    }
}
