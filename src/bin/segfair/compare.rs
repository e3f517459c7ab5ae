//! `segfair compare`: the analysis of `segfair score`, from tables of per-case scores.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::Args;
use segfair::cohort::attributes::join;
use segfair::cohort::{Choices, MissingRule};
use segfair::formats::table::{MAX_TABLE_BYTES, Table, TableError, read_table};
use segfair::report::{escape, prose};
use segfair::scores::{InputHash, PoolOptions, pool_with};
use segfair::settings::Settings;
use xxhash_rust::xxh3::xxh3_64;

use crate::analysis::{AnalysisArguments, read_settings, save};
use crate::score::named_path;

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
    let settings = arguments.settings.as_deref().map(read_settings).transpose()?;
    let options =
        arguments.analysis.options(settings.as_ref().map(|saved| saved.analysis.clone()).unwrap_or_default())?;
    let missing = arguments.missing.or(settings.as_ref().and_then(|saved| saved.reading.missing));
    rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.unwrap_or(0)).build_global()?;
    let (method_names, paths): (Vec<Option<String>>, Vec<&Path>) = arguments
        .tables
        .iter()
        .map(|table| named_path(table))
        .map(|(name, path)| (name.map(String::from), path))
        .unzip();
    let other_inputs = arguments.cases.iter().chain(&arguments.settings).map(PathBuf::as_path);
    arguments.analysis.protect_inputs(paths.iter().copied().chain(other_inputs))?;
    let tables = paths.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
    let missing_as_zero = missing == Some(MissingRule::Zero);
    let pooled = pool_with(&tables, &PoolOptions { method_names, separate_sites: arguments.sites, missing_as_zero })?;
    if let (None, Some(first)) = (missing, pooled.unmatched.first()) {
        bail!("case {:?}: {} Pass --missing skip to leave such cases out, or --missing zero", first.id, first.cause);
    }
    let mut study = pooled.study;
    if let Some(path) = &arguments.cases {
        let (name, table) = read(path)?;
        let joined = join(&table, &study.case_ids, arguments.id_column.as_deref()).context(name)?;
        study.attributes.retain(|old| joined.attributes.iter().all(|new| !new.name.eq_ignore_ascii_case(&old.name)));
        study.attributes.extend(joined.attributes);
        study.notes.extend(joined.notes);
        let hash = format!("{:016x}", xxh3_64(&std::fs::read(path)?));
        study.input_hashes.push(InputHash { input: "cases".into(), file_count: 1, hash });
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
