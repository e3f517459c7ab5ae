//! `segfair compare`: the analysis of `segfair score`, from tables of per-case scores.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::{Args, ValueEnum};
use segfair::cohort::attributes::join;
use segfair::fairness::AnalysisOptions;
use segfair::formats::table::{MAX_TABLE_BYTES, Table, TableError, read_table};
use segfair::report::{escape, prose};
use segfair::scores::{PoolOptions, pool_with};

use crate::analysis::AnalysisArguments;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Missing {
    /// Leave the case out for every method
    Skip,
    /// Score it as missed
    Zero,
}

#[derive(Args)]
pub struct CompareArguments {
    /// Tables of per-case scores, from `segfair score --per-case` or another tool. NAME names the table's method
    #[arg(required = true, value_name = "[NAME=]TABLE")]
    tables: Vec<String>,
    /// A table of the cases' attributes. Its columns replace those of the same name in the score tables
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
    missing: Option<Missing>,
    /// [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    #[command(flatten)]
    analysis: AnalysisArguments,
}

pub fn read(path: &Path) -> Result<(String, Table)> {
    let name = path.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    if path.metadata().is_ok_and(|file| file.len() > MAX_TABLE_BYTES) {
        return Err(TableError::TooLarge).context(name);
    }
    let bytes = std::fs::read(path).map_err(|error| anyhow!("{name}: {error}. Check the path and its permissions"))?;
    let table = read_table(&name, &bytes).with_context(|| name.clone())?;
    Ok((name, table))
}

pub fn run(arguments: &CompareArguments) -> Result<()> {
    let options = arguments.analysis.options(AnalysisOptions::default())?;
    rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.unwrap_or(0)).build_global()?;
    let (method_names, paths): (Vec<Option<String>>, Vec<PathBuf>) = (arguments.tables.iter())
        .map(|table| match table.split_once('=').filter(|_| !Path::new(table).exists()) {
            Some((name, path)) => (Some(name.into()), path.into()),
            None => (None, table.into()),
        })
        .unzip();
    arguments.analysis.protect_inputs(paths.iter().chain(&arguments.cases).map(PathBuf::as_path))?;
    let tables = paths.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
    let missing_as_zero = arguments.missing == Some(Missing::Zero);
    let pooled = pool_with(&tables, &PoolOptions { method_names, separate_sites: arguments.sites, missing_as_zero })?;
    if let (None, Some(first)) = (arguments.missing, pooled.unmatched.first()) {
        bail!("case {:?}: {} Pass --missing skip to leave such cases out, or --missing zero", first.id, first.cause);
    }
    let mut study = pooled.study;
    if let Some(path) = &arguments.cases {
        let (name, table) = read(path)?;
        let joined = join(&table, &study.case_ids, arguments.id_column.as_deref()).context(name)?;
        study.attributes.retain(|old| joined.attributes.iter().all(|new| !new.name.eq_ignore_ascii_case(&old.name)));
        study.attributes.extend(joined.attributes);
        study.notes.extend(joined.notes);
    }
    for line in prose::particulars(&study.failed_cases, &study.notes) {
        eprintln!("{}", escape::line(&line));
    }
    arguments.analysis.report(&study, &options)
}
