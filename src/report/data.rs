//! An analysis as JSON or CSV, at full precision.

use serde::{Deserialize, Serialize};

use super::document::Document;
use super::findings::{Finding, findings};
use super::{criteria, explanations, plain, prose, verdicts};
use crate::fairness::results::{Analysis, Breakdown, Estimate, GroupedScores, Overview};
use crate::metrics::{Metric, Unit};
use crate::text::CsvText;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct AttributeSentence {
    pub attribute: String,
    pub sentence: String,
}

/// An analysis with its conclusions in words. This is the JSON export, and its text is what the terminal shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct AnalysisReport {
    pub format: String,
    /// The most important first.
    pub findings: Vec<Finding>,
    /// One for each attribute.
    pub verdicts: Vec<AttributeSentence>,
    /// For each attribute, what each method but the baseline did to the gap.
    pub method_verdicts: Vec<AttributeSentence>,
    pub methods_paragraph: String,
    #[serde(flatten)]
    pub analysis: Analysis,
}

impl From<Analysis> for AnalysisReport {
    fn from(analysis: Analysis) -> Self {
        let sentences = |of: fn(&Overview, &Breakdown) -> Vec<String>| {
            let about = |breakdown: &Breakdown| {
                let attribute = breakdown.attribute.clone();
                let sentences = of(&analysis.overview, breakdown).into_iter();
                sentences.map(move |sentence| AttributeSentence { attribute: attribute.clone(), sentence })
            };
            analysis.attributes.iter().flat_map(about).collect()
        };
        Self {
            format: "segfair-analysis/1".into(),
            findings: findings(&analysis),
            verdicts: sentences(|overview, breakdown| verdicts::verdict(overview, breakdown).into_iter().collect()),
            method_verdicts: sentences(verdicts::gap_changes),
            methods_paragraph: prose::methods_paragraph(&analysis.overview),
            analysis,
        }
    }
}

impl std::fmt::Display for AnalysisReport {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&plain::text(&Document::brief(&self.analysis)))
    }
}

pub fn json(analysis: &Analysis) -> String {
    serde_json::to_string_pretty(&AnalysisReport::from(analysis.clone())).expect("a report has only text keys") + "\n"
}

/// A statistic's name, its group, the group or method that it is set against, and its value.
type Entry<'a> = (&'static str, &'a str, &'a str, Option<Estimate>);

fn entries(scores: &GroupedScores) -> Vec<Entry<'_>> {
    let plain = |value: Option<f64>| value.map(Estimate::from);
    let mut entries = vec![("overall", "", "", plain(scores.overall))];
    for of in &scores.groups {
        entries.extend([("mean", of.group.as_str(), "", of.mean), ("median", &of.group, "", plain(of.median))]);
        let counts = [of.cases, of.patients, of.empty.missed, of.empty.invented, of.empty.absent];
        let named = ["cases", "patients", "missed", "invented", "absent"].into_iter().zip(counts);
        entries.extend(named.map(|(name, count)| (name, of.group.as_str(), "", plain(Some(count.into())))));
    }
    if let Some(of) = &scores.disparity {
        let name = |group: u32| scores.groups[group as usize].group.as_str();
        entries.extend([
            ("gap", name(of.worst), name(of.best), Some(of.gap)),
            ("ratio", name(of.worst), name(of.best), plain(of.ratio)),
            ("equity_scaled", "", "", of.equity_scaled),
            ("equity_scaled_if_equal", "", "", plain(of.equity_scaled_if_equal)),
            ("p", "", "", plain(of.test.and_then(|test| test.p))),
            ("adjusted_p", "", "", plain(of.test.and_then(|test| test.adjusted_p))),
            ("detectable_gap", "", "", plain(of.test.and_then(|test| test.detectable_gap))),
        ]);
        entries
            .extend(of.differences.iter().map(|d| ("difference", name(d.first), name(d.second), Some(d.difference))));
    }
    entries.extend(scores.groups.iter().map(|of| ("adjusted_mean", of.group.as_str(), "", of.adjusted_mean)));
    entries.push(("adjusted_cases_left_out", "", "", plain(scores.adjustment.map(|of| of.cases_left_out.into()))));
    if let Some(of) = &scores.adjusted {
        let name = |group: u32| scores.groups[group as usize].group.as_str();
        entries.push(("adjusted_gap", name(of.worst), name(of.best), Some(of.gap)));
        entries.push(("adjusted_gap_p", "", "", plain(of.test.and_then(|test| test.adjusted_p))));
        entries.extend(
            of.differences.iter().map(|d| ("adjusted_difference", name(d.first), name(d.second), Some(d.difference))),
        );
    }
    entries
}

/// Each entry with its method, structure and metric.
fn located_entries(breakdown: &Breakdown) -> Vec<(&str, &str, Option<Metric>, Entry<'_>)> {
    let names = || breakdown.groups.iter().map(|group| group.group.as_str());
    let mut all = vec![("", "", None, ("unknown_cases", "", "", Some(f64::from(breakdown.unknown_cases).into())))];
    let left_out = Some(breakdown.left_out_group_count).filter(|&count| count > 0);
    all.push(("", "", None, ("groups_left_out", "", "", left_out.map(|count| f64::from(count).into()))));
    for of in &breakdown.scores {
        all.extend(entries(of).into_iter().map(|entry| (&*of.method, &*of.structure, Some(of.metric), entry)));
    }
    for of in &breakdown.method_changes {
        let groups = names().zip(&of.groups).map(|(group, &change)| ("change", group, &*of.baseline, change));
        let gap = ("gap_change", "", &*of.baseline, of.gap.as_ref().map(|gap| gap.change));
        all.extend(groups.chain([gap]).map(|entry| (&*of.method, &*of.structure, Some(of.metric), entry)));
    }
    for of in &breakdown.sizes {
        for (name, sizes) in [("mean_size", &of.means), ("median_size", &of.medians)] {
            let entries = names().zip(sizes).map(|(group, size)| (name, group, "", size.map(Estimate::from)));
            all.extend(entries.map(|entry| ("", &*of.structure, None, entry)));
        }
    }
    all
}

/// A value and its interval's limits. What is missing is empty.
fn figures(estimate: Option<Estimate>) -> [String; 3] {
    let interval = estimate.and_then(|estimate| estimate.interval);
    [estimate.map(|own| own.value), interval.map(|own| own.low), interval.map(|own| own.high)]
        .map(|number| number.map(|number| number.to_string()).unwrap_or_default())
}

/// One statistic a row, each with the conventions, so that a filtered table still names them.
pub fn csv(analysis: &Analysis) -> String {
    let overview = &analysis.overview;
    let constants: [(&str, String); 9] = [
        ("unit", overview.unit.map_or("", Unit::name).into()),
        ("equity_formula", overview.options.equity.name().into()),
        ("hd95_variant", prose::hd95_name(overview).into()),
        ("empty_masks", overview.options.empty_masks.name().into()),
        ("seed", overview.options.seed.to_string()),
        ("resamples", overview.options.resamples.to_string()),
        ("synthetic", overview.synthetic.to_string()),
        ("cases_left_out", overview.cases_left_out.to_string()),
        ("cases_scored_as_missed", overview.cases_scored_as_missed.to_string()),
    ];
    let mut text = CsvText::default();
    let heading =
        ["attribute", "method", "structure", "metric", "statistic", "group", "against", "value", "low", "high"];
    text.push_row(heading.into_iter().chain(constants.iter().map(|&(name, _)| name)));
    let mut write =
        |cells: [&str; 10]| text.push_row(cells.into_iter().chain(constants.iter().map(|(_, value)| value.as_str())));
    for (_, breakdown) in analysis.parts() {
        let held_equal = explanations::equal(breakdown);
        for (method, structure, metric, (statistic, group, against, estimate)) in located_entries(breakdown) {
            let [value, low, high] = figures(estimate);
            if value.is_empty() {
                continue;
            }
            let is_adjusted = statistic.starts_with("adjusted_") && statistic != "adjusted_p";
            let against = if is_adjusted && against.is_empty() { &held_equal } else { against };
            let metric = metric.map_or("", Metric::label);
            write([&breakdown.attribute, method, structure, metric, statistic, group, against, &value, &low, &high]);
        }
    }
    for of in &analysis.over_structures {
        let ([value, low, high], all) = (figures(of.groups[0].mean), &analysis.overall.attribute);
        write([all, &of.method, "", of.metric.label(), "mean_over_structures", "", "", &value, &low, &high]);
    }
    for of in &analysis.weak_spots {
        let (attributes, groups) = (of.attributes.join(" × "), of.groups.join(", "));
        let statistics = [
            ("weak_spot_difference", of.difference),
            ("weak_spot_patients", of.patients.into()),
            ("weak_spot_p", of.adjusted_p),
        ];
        for (statistic, value) in statistics {
            write([
                &attributes,
                &of.method,
                &of.structure,
                of.metric.label(),
                statistic,
                &groups,
                "",
                &value.to_string(),
                "",
                "",
            ]);
        }
    }
    for of in &analysis.criteria {
        let (outcome, demand) =
            (format!("criterion_{}", criteria::outcome_word(of.outcome)), criteria::demand(overview, &of.criterion));
        let [value, low, high] = figures(of.deciding.as_ref().map(|check| check.estimate));
        let place = of.deciding.as_ref().and_then(|check| {
            let breakdown = analysis.part(check.part)?;
            Some(
                [&breakdown.attribute, &check.structure, &breakdown.groups[check.group as usize].group]
                    .map(String::as_str),
            )
        });
        let [attribute, structure, group] = place.unwrap_or_default();
        write([
            attribute,
            &of.method,
            structure,
            of.criterion.metric.label(),
            &outcome,
            group,
            &demand,
            &value,
            &low,
            &high,
        ]);
    }
    for case in &overview.failed_cases {
        let outcome = if case.scored_as_missed { "scored_as_missed" } else { "left_out" };
        write(["", case.method.as_deref().unwrap_or(""), "", "", outcome, &case.id, &case.cause, "", "", ""]);
    }
    for note in &overview.notes {
        write(["", "", "", "", "note", "", note, "", "", ""]);
    }
    text.finish()
}
