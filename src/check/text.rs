//! A report in words: the summary, the text for a review, and the whole for a terminal.

use super::report::{CheckReport, CheckVerdict, Remark};
use super::sequences::{distinct, gather};
use crate::text::{counted, escape, listed};

impl CheckReport {
    fn titles(&self, verdict: CheckVerdict) -> impl Iterator<Item = &str> {
        self.tables.iter().filter(move |table| table.verdict == verdict).map(|table| table.title.as_str())
    }

    pub(super) fn summary_text(&self) -> String {
        let scores = || self.tables.iter().flat_map(|table| &table.scores);
        let checked =
            format!("{} of {} checked", scores().filter(|it| it.checked).count(), counted(scores().count(), "score"));
        let by_rule = gather(&self.findings, |finding| finding.rule.name());
        let by_rule = listed(by_rule.iter().map(|same| format!("{} {}", same.len(), same[0].rule.name())));
        let unread = listed(self.titles(CheckVerdict::NotUnderstood));
        let unread =
            if unread.is_empty() { unread } else { format!("Not understood, in whole or in part: {unread}. ") };
        let idle = listed(self.titles(CheckVerdict::NothingToCheck));
        let unread = if idle.is_empty() { unread } else { format!("{unread}No rule applies to {idle}. ") };
        match self.verdict {
            CheckVerdict::Findings => {
                format!("{unread}{} ({by_rule}); {checked}.", counted(self.findings.len(), "finding"))
            }
            CheckVerdict::Consistent => format!("{unread}No findings; {checked}."),
            CheckVerdict::NotUnderstood | CheckVerdict::NothingToCheck => {
                format!("{unread}This is not a pass; {checked}.")
            }
        }
    }

    pub(super) fn review_text(&self) -> String {
        let read = self.tables.iter().filter(|table| table.scores.iter().any(|score| score.checked));
        let mut lines = Vec::new();
        if read.clone().next().is_some() {
            let titles = listed(read.map(|table| &table.title));
            let outcome = match self.findings.len() {
                0 => "Those that can be held against each other reconcile.",
                _ => "I could not reconcile the following, and would be grateful if the authors could check.",
            };
            lines.push(format!("I compared the numbers in {titles}, allowing for rounding. {outcome}"));
        }
        // One paragraph for each rule, so that its assumptions stand once.
        let mut by_rule = gather(&self.findings, |finding| finding.rule);
        by_rule.sort_by_key(|findings| findings[0].rule);
        for findings in by_rule {
            lines.push(String::new());
            lines.extend(findings.iter().map(|finding| format!("- {}: {}", finding.place, finding.sentence)));
            lines.extend(assuming(distinct(findings.iter().flat_map(|finding| &finding.assumptions)).into_iter()));
        }
        let formula = self.es_formula.map(|formula| formula.penalty_in_words());
        lines.extend(
            formula.map(|it| {
                format!("\nThe equity-scaled scores follow overall / (1 + penalty), with {it} as the penalty.")
            }),
        );
        let unread = Some(listed(self.titles(CheckVerdict::NotUnderstood))).filter(|titles| !titles.is_empty());
        lines.extend(unread.map(|titles| format!("\nI could not check all of {titles}.")));
        lines.join("\n").trim().to_owned()
    }

    /// The whole report, for a terminal.
    pub fn to_text(&self) -> String {
        let sections = [
            ("Findings", &self.findings),
            ("Notes", &self.notes),
            ("Passed", &self.passed),
            ("Not checked", &self.unchecked),
        ];
        let mut lines = Vec::new();
        for (title, remarks) in sections.into_iter().filter(|(_, remarks)| !remarks.is_empty()) {
            lines.push(title.to_owned());
            lines.extend(remarks.iter().flat_map(remark_lines));
            lines.push(String::new());
        }
        lines.push(self.summary.clone());
        lines.iter().map(|line| escape::line(line) + "\n").collect()
    }
}

fn assuming<'a>(assumptions: impl Iterator<Item = &'a String>) -> Option<String> {
    let assumptions: Vec<_> = assumptions.map(String::as_str).collect();
    (!assumptions.is_empty()).then(|| format!("Assuming that {}.", assumptions.join(", and that ")))
}

fn remark_lines(remark: &Remark) -> impl Iterator<Item = String> {
    let details = remark.arithmetic.iter().cloned().chain(assuming(remark.assumptions.iter()));
    let first = format!("  [{}] {}: {}", remark.rule.name(), remark.place, remark.sentence);
    std::iter::once(first).chain(details.map(|line| format!("      {line}")))
}
