//! `segfair check`: which numbers of a published table reconcile.

use std::fs::File;
use std::io::stdin;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Exit;
use super::io::{print, unreadable};
use super::score::named_inputs;
use crate::check::{self, CheckVerdict, GroupSizes};
use crate::native::table_check::{self, read_bounded};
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
    if path == "-" { read_bounded(stdin()) } else { read_bounded(File::open(path)?) }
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
    let report = table_check::run(&name, &bytes, &arguments.sizes, &named_inputs(&arguments.scores))?;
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
