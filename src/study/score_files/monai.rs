//! What MONAI's `MetricsSaver` writes: a table for each metric, which only the file's name states.

use std::collections::{BTreeMap, BTreeSet};

use super::ids_of_paths;
use crate::cases::TableFile;
use crate::cases::words::words;
use crate::formats::table::{Table, parse_number};
use crate::metrics::Measure;
use crate::study::columns::measure_heading;
use crate::text::path::{file_name, folder_of};

/// `metrics.csv`, whose lines are a name and a mean, or a `_summary.csv` with a row for each class.
pub fn is_summary(TableFile { path, table, .. }: &TableFile) -> bool {
    match &table.header[..] {
        [_, value] if file_name(path).starts_with("metrics") => parse_number(value).is_some(),
        [first, ..] => {
            first == "class" && table.rows.last().is_some_and(|row| &row[0] == "mean") && path.contains("summary")
        }
        [] => false,
    }
}

/// A row for each file, with a column for each class and then their mean.
pub fn is_raw(TableFile { table, .. }: &TableFile) -> bool {
    table.header.first().is_some_and(|first| first == "filename") && !classes(table).is_empty()
}

fn classes(table: &Table) -> &[String] {
    table.header.iter().position(|heading| heading == "mean").and_then(|end| table.header.get(1..end)).unwrap_or(&[])
}

pub struct RawMetric {
    file: TableFile,
    measure: Measure,
    /// The name's other words, such as `val`.
    run: String,
    ids: Vec<String>,
}

impl RawMetric {
    /// `None` if the name states no metric that segfair has.
    pub fn new(file: TableFile) -> Option<Self> {
        let name = file_name(&file.path);
        let mut words = words(name.rsplit_once('.').map_or(name, |(stem, _)| stem));
        words.retain(|word| !["raw", "mean", "metric", "percentile"].contains(&word.as_str()));
        let from = |start: usize| Some((start, measure_heading(&words[start..].join(" "))?));
        let (start, heading) = (0..words.len()).find_map(from)?;
        let ids = ids_of_paths(file.table.rows.iter().map(|row| &row[0]));
        Some(Self { measure: heading.measure, run: words[..start].concat() + &heading.rest, ids, file })
    }
}

/// One folder's metrics of the same cases are one method's. Where a metric comes twice, the names tell the methods apart.
pub fn score_tables(metrics: &[RawMetric]) -> Vec<(&str, Table)> {
    let mut by_cases: BTreeMap<_, Vec<&RawMetric>> = BTreeMap::new();
    for metric in metrics {
        by_cases.entry((folder_of(&metric.file.path), &metric.ids)).or_default().push(metric);
    }
    let mut methods = Vec::new();
    for mut together in by_cases.into_values() {
        let is_one =
            together.iter().map(|metric| metric.measure.name()).collect::<BTreeSet<_>>().len() == together.len();
        together.sort_by_key(|metric| (if is_one { "" } else { &metric.run }, metric.measure != Measure::Dice));
        methods.extend(together.chunk_by(|a, b| is_one || a.run == b.run).map(<[_]>::to_vec));
    }
    methods.sort_by_key(|method| metrics.iter().position(|metric| std::ptr::eq(metric, method[0])));
    methods.iter().map(|method| (method[0].file.path.as_str(), score_table(method))).collect()
}

fn score_table(metrics: &[&RawMetric]) -> Table {
    let (first, names) = (metrics[0], classes(&metrics[0].file.table));
    // One metric may count the background as a class where another does not, and their columns then mean other things.
    let metrics: Vec<_> = metrics.iter().filter(|metric| classes(&metric.file.table) == names).collect();
    let header = ["id", "structure"].into_iter().chain(metrics.iter().map(|metric| metric.measure.name()));
    let mut rows = Vec::new();
    for (case, id) in first.ids.iter().enumerate() {
        for (name, column) in names.iter().zip(1..) {
            let cells = metrics.iter().map(|metric| &metric.file.table.rows[case][column]);
            rows.push([id.as_str(), name].into_iter().chain(cells).collect());
        }
    }
    Table { header: header.map(String::from).collect(), rows }
}
