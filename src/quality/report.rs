//! A comparison as JSON, CSV and text.

use std::fmt::Write;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tsify::Tsify;

use super::{BaselineScore, BaselineVerdict, DrawRange, GroupQuality, QualityMetric, QualitySummary, SamplePair};
use crate::text::{CsvText, escape};

const JSON_VERSION: u32 = 1;
/// Of each kind, in text. JSON has them all.
const LISTED_PAIRS: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
pub struct QualityReport {
    pub summary: QualitySummary,
    /// The whole sets, then each group.
    pub groups: Vec<GroupQuality>,
    /// How groups and patients were found.
    pub group_notes: Vec<String>,
}

/// A pair by name: a sample, its nearest, and their distance.
type NamedPair<'a> = (&'a str, &'a str, f64);

fn named<'a>(pairs: &[SamplePair], samples: &'a [String], nearest: &'a [String]) -> Vec<NamedPair<'a>> {
    let name = |names: &'a [String], index: usize| names.get(index).map_or("", String::as_str);
    pairs.iter().map(|pair| (name(samples, pair.sample), name(nearest, pair.nearest), pair.distance)).collect()
}

fn baseline_of(group: &GroupQuality, metric: QualityMetric) -> Option<&BaselineScore> {
    group.baseline.as_ref()?.scores.iter().find(|score| score.metric == metric)
}

/// Four significant digits.
fn figure(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size if (1e-4..1e6).contains(&size) => format!("{value:.0$}", (3.0 - size.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.3e}"),
    }
}

impl BaselineVerdict {
    pub fn words(self) -> &'static str {
        match self {
            Self::Within => "like real",
            Self::Worse => "worse",
            Self::Closer => "closer than real",
        }
    }
}

impl QualityReport {
    pub fn notes(&self) -> impl Iterator<Item = &String> {
        let whole = self.groups.iter().filter(|group| group.attribute.is_empty()).flat_map(|group| &group.notes);
        self.summary.notes.iter().chain(whole).chain(&self.group_notes)
    }

    /// Each kind's key, its heading and its pairs.
    fn pairs(&self) -> [(&str, &str, Vec<NamedPair<'_>>); 4] {
        let QualitySummary { findings, real, generated, .. } = &self.summary;
        let (real, generated) = (&real.names, &generated.names);
        let copies = findings.nearest_real.get(..findings.copy_count).unwrap_or_default();
        [
            ("copies", "Generated samples that copy a real one", named(copies, generated, real)),
            (
                "generated_duplicates",
                "Duplicates in the generated set",
                named(&findings.generated_duplicates, generated, generated),
            ),
            ("real_duplicates", "Duplicates in the real set", named(&findings.real_duplicates, real, real)),
            (
                "uncovered",
                "Real samples that are nearest to no generated one",
                named(&findings.uncovered, real, generated),
            ),
        ]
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
        for (key, _, pairs) in self.pairs() {
            let object =
                |(sample, nearest, distance)| json!({ "sample": sample, "nearest": nearest, "distance": distance });
            json[key] = pairs.into_iter().map(object).collect::<Value>();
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
                let baseline = baseline_of(group, metric);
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
            let range =
                |range: DrawRange| format!("{} ({} to {})", figure(range.mean), figure(range.low), figure(range.high));
            for metric in QualityMetric::ALL {
                let Some(value) = metric.of(&group.scores) else { continue };
                let [generated, real, verdict] = baseline_of(group, metric)
                    .map(|score| [range(score.generated), range(score.real), score.verdict.words().into()])
                    .unwrap_or_default();
                line([metric.words().0, &figure(value), &generated, &real, &verdict])?;
            }
            for note in group.notes.iter().filter(|_| !group.attribute.is_empty()) {
                writeln!(text, "  {}", escape::line(note))?;
            }
        }
        writeln!(text)?;
        for (_, heading, pairs) in self.pairs() {
            writeln!(text, "{heading}: {}", pairs.len())?;
            for (sample, nearest, distance) in pairs.into_iter().take(LISTED_PAIRS) {
                writeln!(text, "  {} is {} from {}", escape::line(sample), figure(distance), escape::line(nearest))?;
            }
        }
        Ok(())
    }
}
