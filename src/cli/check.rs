//! `segfair check`: which numbers of a published table reconcile.

use std::fs::File;
use std::io::{Read, stdin};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::Exit;
use super::io::{print, unreadable};
use super::score_tables;
use crate::check::{self, CheckRule, CheckVerdict, CohortMeans, GroupSizes, MAX_INPUT_BYTES};
use crate::fairness::AnalysisOptions;
use crate::study::PoolOptions;
use crate::text::escape;

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 consistent, 1 findings, 2 an error or a table that was not understood.")]
pub struct Arguments {
    /// Text copied from a PDF, tab-separated text, LaTeX, Markdown, HTML, CSV or xlsx; - reads standard input
    #[arg(required_unless_present = "example")]
    table: Option<PathBuf>,
    /// Check the four tables of FairDiff's supplement (Li et al., MICCAI 2024, arXiv:2407.06250)
    #[arg(long, conflicts_with = "table")]
    example: bool,
    /// One attribute's group sizes, as Male=771,Female=1211,unknown=18. Start with Cup: for one block. Repeatable
    #[arg(long, value_name = "GROUP=N,...")]
    sizes: Vec<GroupSizes>,
    /// Per-case scores, as from `score --per-case`, to compare with the rows of the same method or of NAME. Repeatable
    #[arg(long, value_name = "[NAME=]FILE")]
    scores: Vec<String>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Print only the text for a review
    #[arg(long, conflicts_with = "json")]
    review: bool,
}

fn read_input(path: &Path) -> std::io::Result<Vec<u8>> {
    let source: Box<dyn Read> = if path == "-" { Box::new(stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    source.take(MAX_INPUT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn read_cohort(files: &[String]) -> Result<CohortMeans> {
    let pooled = score_tables::read_pooled(files, &[], &mut PoolOptions::default())?;
    if let Some(first) = pooled.unmatched.first() {
        bail!("case {:?}: {}. Give every method the same cases, or check one at a time", first.id, first.cause);
    }
    CohortMeans::new(&pooled.study, &AnalysisOptions::default()).with_context(|| files[0].clone())
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    let name = arguments.table.as_ref().map_or("the example".into(), |path| escape::line(&path.to_string_lossy()));
    let bytes = match &arguments.table {
        Some(path) => read_input(path).map_err(|error| unreadable(path, &error))?,
        None => {
            eprintln!(
                "These figures are a machine transcription of arXiv:2407.06250, so a finding may be the transcription's."
            );
            check::EXAMPLE.into()
        }
    };
    let tables = check::read_tables(&bytes).context(name.clone())?;
    let cohort = (!arguments.scores.is_empty()).then(|| read_cohort(&arguments.scores)).transpose()?;
    let report = check::check_tables(&tables, &arguments.sizes, cohort.as_ref()).context(name.clone())?;
    let mut scores = report.tables.iter().flat_map(|table| &table.scores);
    if let Some(cause) = report.unchecked.iter().find(|remark| remark.rule == CheckRule::Recomputed)
        && scores.all(|score| score.recomputed.is_none())
    {
        bail!("{name}: {} Name a method as the table does, with --scores NAME=FILE", escape::line(&cause.sentence));
    }
    if let Some(&unused) = report.unused_sizes.first() {
        let groups: Vec<_> = arguments.sizes[unused as usize].groups.iter().map(|size| size.group.as_str()).collect();
        bail!(
            "{name}: the sizes of {groups:?} fit no table. Name every group of one attribute, and any block, as the table does"
        );
    }

    let text = match arguments {
        Arguments { json: true, .. } => serde_json::to_string_pretty(&report)? + "\n",
        Arguments { review: true, .. } => report.review.lines().map(|line| escape::line(line) + "\n").collect(),
        _ => report.to_text(),
    };
    print(&text)?;
    match report.verdict {
        CheckVerdict::Consistent => Ok(Exit::Done),
        CheckVerdict::Findings => Ok(Exit::Findings),
        CheckVerdict::NotUnderstood | CheckVerdict::NothingToCheck => {
            bail!("{name}: {} The report says what was not checked, and why", report.summary)
        }
    }
}
