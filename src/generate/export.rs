//! Samples as files. The table and every `.npz` say that the cases are synthetic.

use ndarray::{ArrayView2, aview0};
use serde::{Deserialize, Serialize};

use super::copy_check::{CopyCheck, NearestTrainingMask};
use super::model::ModelInfo;
use super::sample::{SampledCloud, Sampling};
use super::schedule::Sampler;
use crate::formats::{fairseg_codes, write};
use crate::optic::outline::{OpticMask, OutlineError, Point, write_xyz};
use crate::text::{CsvText, escape};

/// The table's name, beside the folders.
pub const SAMPLE_TABLE_NAME: &str = "samples.csv";

/// Each is written to a folder of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum SampleFormat {
    /// PNG label maps: 0 background, 1 rim, 2 cup.
    Masks,
    /// PNGs for FairDiff's image stage: a red rim and a blue cup on white.
    Fairdiff,
    /// Point clouds as .xyz text.
    Clouds,
    /// Harvard-FairSeg .npz files: -1 rim, -2 cup.
    Fairseg,
}

/// A row of the table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct SampleRecord {
    pub id: String,
    pub group: Option<String>,
    /// Why the cloud gave no mask. Such a sample keeps its row and its cloud.
    pub problem: Option<String>,
    pub vertical_cup_to_disc_ratio: Option<f64>,
    pub area_cup_to_disc_ratio: Option<f64>,
    /// Known once the sample has been checked against the model's own training masks.
    pub nearest: Option<NearestTrainingMask>,
    pub seed: u32,
    pub sampler: Sampler,
    pub steps: u32,
}

impl Sampling<'_> {
    pub fn record(&self, sample: &SampledCloud, copies: Option<&CopyCheck>) -> SampleRecord {
        let mask = sample.mask.as_ref().ok();
        // The id holds all that sets a sample apart, so that runs of one model can share a folder.
        let asked_group = sample.order.group.map(|group| format!("g{group}_")).unwrap_or_default();
        SampleRecord {
            id: format!("synthetic_s{}_{asked_group}{:06}", self.seed, sample.order.number),
            group: self.model.info.groups[sample.group].name.clone(),
            problem: sample
                .mask
                .as_ref()
                .err()
                .map(|error| if *error == OutlineError::NoCup { "no cup" } else { "no disc" }.into()),
            vertical_cup_to_disc_ratio: mask.map(OpticMask::vertical_cup_to_disc_ratio),
            area_cup_to_disc_ratio: mask.map(OpticMask::area_cup_to_disc_ratio),
            nearest: copies.zip(mask).and_then(|(copies, mask)| copies.nearest(&mask.cloud())),
            seed: self.seed,
            sampler: self.sampler,
            steps: self.steps,
        }
    }
}

impl SampleFormat {
    pub fn folder(self) -> &'static str {
        match self {
            Self::Masks => "masks",
            Self::Fairdiff => "fairdiff",
            Self::Clouds => "clouds",
            Self::Fairseg => "fairseg",
        }
    }

    /// A sample's file and its path, or nothing when the format needs a mask and there is none.
    pub fn file(
        self,
        info: &ModelInfo,
        record: &SampleRecord,
        cloud: &[Point],
        mask: Option<&OpticMask>,
    ) -> Option<(String, Vec<u8>)> {
        let [columns, rows] = info.canvas.size;
        let labels = mask.map(OpticMask::to_mask);
        let (extension, bytes) = match self {
            Self::Clouds => ("xyz", write_xyz(cloud).into_bytes()),
            Self::Masks => ("png", write::grey_png(columns, rows, &labels?.to_dense(|label| label as u8))),
            Self::Fairdiff => {
                let colours = labels?.to_dense(|label| [[255, 255, 255], [255, 0, 0], [0, 0, 255]][label as usize]);
                ("png", write::rgb_png(columns, rows, colours.as_flattened()))
            }
            Self::Fairseg => {
                let labels = labels?.to_dense(|label| -(label as i8));
                let grid = ArrayView2::from_shape((rows as usize, columns as usize), &labels).ok()?;
                let arrays = [("disc_cup_mask", write::npy(grid)), ("synthetic", write::npy(aview0(&1u8)))];
                let [column, group] = [&info.attribute, &record.group].map(|name| name.as_deref().unwrap_or_default());
                let codes = fairseg_codes(column, group).map(|(key, code)| (key, write::npy(aview0(&code))));
                ("npz", write::npz(arrays.into_iter().chain(codes)))
            }
        };
        Some((format!("{}/{}.{extension}", self.folder(), escape::file_name(&record.id)), bytes))
    }
}

/// A case table for the samples. It gives distances to training masks but not their ids, which name patients.
pub fn sample_table(info: &ModelInfo, records: &[SampleRecord]) -> Vec<u8> {
    let mut header = [
        "id",
        "synthetic",
        "group",
        "status",
        "vertical_cdr",
        "area_cdr",
        "nearest_training_px",
        "copy",
        "trained_on",
        "seed",
        "sampler",
        "steps",
    ];
    if let Some(attribute) = info.attribute.as_deref().filter(|name| !header.contains(&name.to_lowercase().as_str())) {
        header[2] = attribute;
    }
    fn cell(value: impl Serialize) -> String {
        match serde_json::json!(value) {
            serde_json::Value::Null => String::new(),
            serde_json::Value::String(text) => text,
            other => other.to_string(),
        }
    }
    let row = |record: &SampleRecord| {
        [
            cell(&record.id),
            cell(true),
            cell(&record.group),
            cell(record.problem.as_deref().unwrap_or("ok")),
            cell(record.vertical_cup_to_disc_ratio),
            cell(record.area_cup_to_disc_ratio),
            cell(record.nearest.as_ref().map(|nearest| nearest.distance_px)),
            record.nearest.as_ref().map_or_else(|| "not checked".into(), |nearest| cell(nearest.is_copy)),
            cell(info.source),
            cell(record.seed),
            cell(record.sampler),
            cell(record.steps),
        ]
    };
    let mut text = CsvText::default();
    text.push_row(header);
    records.iter().for_each(|record| text.push_row(row(record)));
    text.finish().into_bytes()
}
