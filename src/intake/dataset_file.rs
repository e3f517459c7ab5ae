//! The names of labels in a `dataset.json`, as nnU-Net and the Medical Segmentation Decathlon write it.

use serde::Deserialize;
use serde_json::Value;

use super::{Label, LabelSpec};
use crate::files::{Entry, Store};
use crate::formats::table::decode_text;

pub const DATASET_FILE: &str = "dataset.json";
const MAX_BYTES: u64 = 64 << 20;

pub struct DatasetLabels {
    pub spec: LabelSpec,
    /// nnU-Net's label `ignore`.
    pub ignored: Vec<Label>,
}

#[derive(Deserialize)]
struct Described {
    labels: serde_json::Map<String, Value>,
}

impl DatasetLabels {
    /// `None` unless the file names labels.
    pub fn read(entry: &Entry, store: &dyn Store) -> Option<Self> {
        let bytes = (entry.size_bytes(store).ok()? <= MAX_BYTES).then(|| entry.read(store).ok())??;
        let Described { labels } = serde_json::from_str(&decode_text(&bytes)).ok()?;
        let label =
            |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from).parse::<Label>().ok();
        // nnU-Net 2 gives each name its label or its region's labels. The Decathlon gives each label its name.
        let named = |(key, value): (&String, &Value)| match (key.parse::<Label>(), value) {
            (Ok(own), Value::String(name)) => Some((name.clone(), vec![own])),
            (_, Value::Array(region)) => Some((key.clone(), region.iter().map(label).collect::<Option<_>>()?)),
            _ => Some((key.clone(), vec![label(value)?])),
        };
        let mut named: Vec<(String, Vec<Label>)> = labels.iter().map(named).collect::<Option<_>>()?;
        named.sort_by(|a, b| a.1.cmp(&b.1));
        let ignored = named.extract_if(.., |(name, _)| name == "ignore").flat_map(|(_, labels)| labels).collect();
        Some(Self { spec: LabelSpec::from_table(named)?, ignored })
    }
}
