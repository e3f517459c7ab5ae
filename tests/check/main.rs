#[path = "../support/mod.rs"]
mod support;

mod cohort;
mod command;
mod forms;
mod hostile;
mod paper;
mod properties;
mod recomputed;
mod render;
mod rules;
mod sums;

use segfair::internal::check::{CheckReport, CheckRule, GroupSizes, check_tables, read_tables};

fn check_sized(text: impl AsRef<[u8]>, sizes: &[&str]) -> CheckReport {
    let sizes: Vec<GroupSizes> = sizes.iter().map(|sizes| sizes.parse().unwrap()).collect();
    check_tables(&read_tables(text.as_ref()).unwrap(), &sizes, None).unwrap()
}

fn check(text: impl AsRef<[u8]>) -> CheckReport {
    check_sized(text, &[])
}

fn rules_found(report: &CheckReport) -> Vec<CheckRule> {
    report.findings.iter().map(|finding| finding.rule).collect()
}
