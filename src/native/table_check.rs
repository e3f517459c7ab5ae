//! Checks a published table, against per-case scores if there are any.

use std::io::Read;

use anyhow::{Context, Result, bail};

use super::{Input, Refusal, WayOut, score_tables};
use crate::check::{self, CheckReport, CheckRule, CohortMeans, GroupSizes, MAX_INPUT_BYTES};
use crate::fairness::AnalysisOptions;
use crate::study::PoolOptions;
use crate::text::escape;

/// No more than it takes to tell that the input is too large.
pub fn read_bounded(source: impl Read) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MAX_INPUT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn read_cohort(scores: &[(Option<String>, Input)]) -> Result<CohortMeans> {
    let pooled = score_tables::read_pooled(scores, &[], &mut PoolOptions::default())?;
    if let Some(first) = pooled.unmatched.first() {
        bail!("case {:?}: {}. Give every method the same cases, or check one at a time", first.id, first.cause);
    }
    let name = || scores[0].1.name().display().to_string();
    CohortMeans::new(&pooled.study, &AnalysisOptions::default()).with_context(name)
}

/// Refuses sizes and scores that fit no table, since the user would take them as checked.
pub fn run(name: &str, bytes: &[u8], sizes: &[GroupSizes], scores: &[(Option<String>, Input)]) -> Result<CheckReport> {
    let tables = check::read_tables(bytes).with_context(|| name.to_string())?;
    let cohort = (!scores.is_empty()).then(|| read_cohort(scores)).transpose()?;
    let report = check::check_tables(&tables, sizes, cohort.as_ref()).with_context(|| name.to_string())?;
    let mut printed = report.tables.iter().flat_map(|table| &table.scores);
    if let Some(cause) = report.unchecked.iter().find(|remark| remark.rule == CheckRule::Recomputed)
        && printed.all(|score| score.recomputed.is_none())
    {
        bail!(Refusal { cause: format!("{name}: {}", escape::line(&cause.sentence)), way_out: WayOut::MethodName });
    }
    if let Some(&unused) = report.unused_sizes.first() {
        let groups: Vec<_> = sizes[unused as usize].groups.iter().map(|size| size.group.as_str()).collect();
        bail!(
            "{name}: the sizes of {groups:?} fit no table. Name every group of one attribute, and any block, as the table does"
        );
    }
    Ok(report)
}
