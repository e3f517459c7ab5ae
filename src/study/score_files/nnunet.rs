//! nnU-Net's `summary.json` and `dataset.json`, of either version.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use super::ids_of_paths;
use crate::formats::table::{Row, Table, decode_text};
use crate::problem::Problem;

/// Each column, with its keys in versions 2 and 1.
const COLUMNS: [(&str, &[&str]); 9] = [
    ("dice", &["Dice"]),
    ("iou", &["IoU", "Jaccard"]),
    ("precision", &["Precision"]),
    ("recall", &["Recall"]),
    ("hd", &["Hausdorff Distance"]),
    ("hd95", &["Hausdorff Distance 95"]),
    ("assd", &["Avg. Symmetric Surface Distance"]),
    ("truth_size", &["n_ref", "Total Positives Reference"]),
    ("pred_size", &["n_pred", "Total Positives Test"]),
];
const FILE_KEYS: [&str; 4] = ["reference_file", "reference", "prediction_file", "test"];

/// `None` if it is neither JSON nor the remains of a summary.
pub fn parse(bytes: &[u8]) -> Result<Option<Value>, Problem> {
    let text = decode_text(bytes);
    match serde_json::from_str(&with_nulls(&text)) {
        Err(error) if ["\"metric_per_case\"", "\"Dice\""].iter().any(|key| text.contains(key)) => {
            Err(Problem::new(format!("the file is damaged ({error}). Copy it or save it again")))
        }
        json => Ok(json.ok()),
    }
}

/// Python writes `NaN` and `Infinity`, which JSON does not have.
fn with_nulls(text: &str) -> String {
    let (mut json, mut in_string) = (String::with_capacity(text.len()), false);
    for piece in text.split_inclusive('"') {
        if in_string {
            json.push_str(piece);
            in_string = piece.bytes().rev().skip(1).take_while(|&byte| byte == b'\\').count() % 2 == 1;
        } else {
            json.push_str(&piece.replace("-Infinity", "null").replace("Infinity", "null").replace("NaN", "null"));
            in_string = true;
        }
    }
    json
}

/// A row for each case and label, if it is a summary.
pub fn score_table(json: &Value) -> Option<Table> {
    let cases = ["/metric_per_case", "/results/all"].iter().find_map(|at| json.pointer(at)?.as_array())?;
    let paths: Vec<&str> =
        cases.iter().map(|case| FILE_KEYS.iter().find_map(|key| case[key].as_str()).unwrap_or("")).collect();
    let mut rows = Vec::new();
    for (case, id) in cases.iter().zip(ids_of_paths(paths.into_iter())) {
        let labels = case.get("metrics").unwrap_or(case).as_object()?.iter();
        // Version 1 scores the background too.
        let mut labels: Vec<_> = labels.filter(|(label, metrics)| metrics.is_object() && *label != "0").collect();
        labels.sort_by_key(|(label, _)| label_values(label));
        for (label, metrics) in labels {
            let cell = |keys: &[&str]| match keys.iter().find_map(|key| metrics.get(key)) {
                None | Some(Value::Null) => String::new(),
                Some(value) => value.as_str().map_or_else(|| value.to_string(), String::from),
            };
            rows.push(
                [id.clone(), label.clone()].into_iter().chain(COLUMNS.map(|(_, keys)| cell(keys))).collect::<Row>(),
            );
        }
    }
    // A column that is empty throughout would pass for an attribute.
    let header: Vec<&str> = ["id", "structure"].into_iter().chain(COLUMNS.map(|(name, _)| name)).collect();
    let kept: Vec<usize> =
        (0..header.len()).filter(|&at| at < 3 || rows.iter().any(|row| !row[at].is_empty())).collect();
    Some(Table {
        header: kept.iter().map(|&at| header[at].into()).collect(),
        rows: rows.iter().map(|row| kept.iter().map(|&at| &row[at]).collect()).collect(),
    })
}

/// Of a label such as `2`, or a region such as `(1, 2)`.
fn label_values(text: &str) -> Vec<u64> {
    let mut values: Vec<u64> =
        text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect();
    values.sort_unstable();
    values
}

pub struct LabelNames {
    pub path: String,
    names: HashMap<Vec<u64>, String>,
}

impl LabelNames {
    /// Version 2 maps names to values, and version 1 values to names.
    pub fn new(path: &str, json: &Value) -> Option<Self> {
        let labels: &Map<_, _> = json.get("labels")?.as_object()?;
        let named = |(key, value): (&String, &Value)| match value.as_str().filter(|_| key.parse::<u64>().is_ok()) {
            Some(name) => (label_values(key), name.into()),
            None => (label_values(&value.to_string()), key.clone()),
        };
        Some(Self { path: path.into(), names: labels.iter().map(named).collect() })
    }

    /// Only if every label has a name of its own. Otherwise the names are another data set's.
    pub fn apply(&self, structures: &mut Vec<String>) {
        let names: Vec<String> =
            structures.iter().filter_map(|label| self.names.get(&label_values(label)).cloned()).collect();
        if names.iter().collect::<HashSet<_>>().len() == structures.len() {
            *structures = names;
        }
    }
}
