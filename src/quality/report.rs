//! A comparison as JSON, CSV and text.

use std::fmt::Write;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::figures::{PairList, RangeFigures, ScoreFigures, figure};
use super::{GroupQuality, QualityMetric, QualitySummary, SetSummary};
use crate::text::{CsvText, escape};

const JSON_VERSION: u32 = 1;
/// Of each kind, in text. JSON has them all.
const LISTED_PAIRS: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct QualityReport {
    pub summary: QualitySummary,
    /// The whole sets, then each group.
    pub groups: Vec<GroupQuality>,
    /// How groups and patients were found.
    pub group_notes: Vec<String>,
}

impl QualityReport {
    pub fn notes(&self) -> impl Iterator<Item = &String> {
        let whole = self.groups.iter().filter(|group| group.attribute.is_empty()).flat_map(|group| &group.notes);
        self.summary.notes.iter().chain(whole).chain(&self.group_notes)
    }

    /// Each pair's sample and its nearest by name, and their distance.
    fn named(&self, list: &PairList) -> impl Iterator<Item = (&str, &str, f64)> {
        let [samples, nearest] = list.sides.map(|side| [&self.summary.real, &self.summary.generated][side as usize]);
        fn name(set: &SetSummary, index: usize) -> &str {
            set.names.get(index).map_or("", String::as_str)
        }
        list.pairs.iter().map(move |pair| (name(samples, pair.sample), name(nearest, pair.nearest), pair.distance))
    }

    /// The whole sets' scores are at the top level.
    pub fn to_json(&self) -> String {
        let summary = &self.summary;
        let (whole, groups): (Vec<_>, Vec<_>) = self.groups.iter().partition(|group| group.attribute.is_empty());
        let mut json = json!({
            "version": JSON_VERSION,
            "segfair_version": env!("CARGO_PKG_VERSION"),
            "features": summary.features,
            "distance": summary.distance,
            "k": summary.options.k,
            "seed": summary.options.seed,
            "real_count": summary.real.names.len(),
            "generated_count": summary.generated.names.len(),
            "real_left_out": summary.real.left_out,
            "generated_left_out": summary.generated.left_out,
            "baseline": whole.first().map(|whole| &whole.baseline),
            "groups": groups,
            "copy_distance": summary.findings.copy_distance,
            "notes": self.notes().collect::<Vec<_>>(),
        });
        for metric in QualityMetric::ALL {
            json[metric.key()] = json!(metric.of(&summary.scores));
        }
        for list in summary.findings.lists() {
            let object =
                |(sample, nearest, distance)| json!({ "sample": sample, "nearest": nearest, "distance": distance });
            json[list.key] = self.named(&list).map(object).collect::<Value>();
        }
        format!("{json:#}\n")
    }

    /// One row for each group and score, in full precision.
    pub fn to_csv(&self) -> String {
        let header = "attribute,group,metric,value,real_count,generated_count,baseline_size,generated_mean,generated_low,\
                      generated_high,real_mean,real_low,real_high,verdict,features,distance";
        let mut text = CsvText::default();
        text.push_row(header.split(','));
        let number = |value: Option<f64>| value.map(|value| value.to_string()).unwrap_or_default();
        for group in &self.groups {
            for metric in QualityMetric::ALL {
                let baseline = group.baseline.as_ref().and_then(|baseline| baseline.score(metric));
                let mut row =
                    vec![group.attribute.clone(), group.label.clone(), metric.key(), number(metric.of(&group.scores))];
                row.extend([group.real_count, group.generated_count].map(|count| count.to_string()));
                row.push(number(group.baseline.as_ref().map(|baseline| baseline.size as f64)));
                for range in [baseline.map(|score| score.generated), baseline.map(|score| score.real)] {
                    let ends = range.map_or([None; 3], |range| [range.mean, range.low, range.high].map(Some));
                    row.extend(ends.map(number));
                }
                row.push(baseline.map_or("", |score| score.verdict.words()).into());
                row.extend([&self.summary.features, &self.summary.distance].map(String::clone));
                text.push_row(row);
            }
        }
        text.finish()
    }

    /// For a terminal. The notes are left to the caller.
    pub fn to_text(&self) -> String {
        let mut text = String::new();
        self.write_text(&mut text).expect("a string takes any text");
        text
    }

    fn write_text(&self, text: &mut String) -> std::fmt::Result {
        let QualitySummary { features, distance, options, .. } = &self.summary;
        writeln!(text, "Features: {}\nDistance: {distance}; k = {}", escape::line(features), options.k)?;
        for group in &self.groups {
            let title = match group.attribute.as_str() {
                "" => "Whole sets".into(),
                attribute => escape::line(&format!("{attribute}: {}", group.label)),
            };
            writeln!(text, "\n{title} ({} real, {} generated)", group.real_count, group.generated_count)?;
            let mut line = |cells: [&str; 5]| {
                let [name, value, generated, real, verdict] = cells;
                writeln!(text, "{}", format!("  {name:<17}{value:>10}  {generated:<36}{real:<36}{verdict}").trim_end())
            };
            if let Some(baseline) = &group.baseline {
                let heading = |side: &str| format!("{side}, n = {} (95% range)", baseline.size);
                line(["", "All", &heading("Generated"), &heading("Real"), ""])?;
            }
            let range = |RangeFigures { mean, range }| format!("{mean} ({range})");
            for ScoreFigures { name, value, baseline, .. } in ScoreFigures::list(&group.scores, group.baseline.as_ref())
            {
                let cells = baseline.map(|figures| [range(figures.generated), range(figures.real), figures.verdict]);
                let [generated, real, verdict] = cells.unwrap_or_default();
                line([&name, &value, &generated, &real, &verdict])?;
            }
            for note in group.notes.iter().filter(|_| !group.attribute.is_empty()) {
                writeln!(text, "  {}", escape::line(note))?;
            }
        }
        writeln!(text)?;
        for list in self.summary.findings.lists() {
            writeln!(text, "{}: {}", list.heading, list.pairs.len())?;
            for (sample, nearest, distance) in self.named(&list).take(LISTED_PAIRS) {
                writeln!(text, "  {} is {} from {}", escape::line(sample), figure(distance), escape::line(nearest))?;
            }
        }
        Ok(())
    }
}
